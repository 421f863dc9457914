// Spheres with shadows and reflections, written with small classes passed by value and reference.
namespace {

struct Vector {
    float x, y, z;
    __device__ Vector operator+(Vector other) const {
        return {x + other.x, y + other.y, z + other.z};
    }
    __device__ Vector operator-(Vector other) const {
        return *this + other * -1.0f;
    }
    __device__ Vector operator*(float scale) const {
        return {x * scale, y * scale, z * scale};
    }
    __device__ float dot(const Vector &other) const {
        return x * other.x + y * other.y + z * other.z;
    }
    __device__ Vector unit() const {
        return *this * (1 / sqrtf(dot(*this)));
    }
};

struct Ray {
    Vector origin, direction;
};

struct Sphere {
    Vector centre;
    float size;
    Vector colour;
    float shine;
};

struct Hit {
    float distance;
    const Sphere *sphere;
};

__device__ bool trace(const Ray &ray, const Sphere *spheres, int count, Hit &nearest) {
    nearest = {1e30f, nullptr};
    for (const Sphere *sphere = spheres; sphere != spheres + count; ++sphere) {
        Vector offset = ray.origin - sphere->centre;
        float radius = 0.03f + 0.1f * sphere->size;
        float along = offset.dot(ray.direction);
        float discriminant = along * along - offset.dot(offset) + radius * radius;
        if (discriminant <= 0)
            continue;
        float distance = -along - sqrtf(discriminant);
        if (distance > 1e-3f && distance < nearest.distance)
            nearest = {distance, sphere};
    }
    return nearest.sphere != nullptr;
}

} // namespace

extern "C" __global__ void raytrace(const Sphere *spheres, int count, Vector eye, Vector *image,
                                    int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    const Vector light = Vector{1, 2, -2}.unit();
    Ray ray = {eye, (Vector{(float)x / side, (float)y / side, 0} - eye).unit()};
    Vector colour = {0, 0, 0};
    float weight = 1;
    Hit hit, shadow;
    for (int bounce = 0; bounce < 3 && trace(ray, spheres, count, hit); bounce++) {
        Vector point = ray.origin + ray.direction * hit.distance;
        Vector normal = (point - hit.sphere->centre).unit();
        float lit = trace({point, light}, spheres, count, shadow) ? 0 : normal.dot(light);
        colour = colour + hit.sphere->colour * (weight * (0.1f + fmaxf(lit, 0)));
        weight *= 0.5f * hit.sphere->shine;
        ray = {point, ray.direction - normal * (2 * normal.dot(ray.direction))};
    }
    image[y * side + x] = colour;
}
