// Arrays, textures and surfaces.
#include "check.h"

__managed__ float seen;

__global__ void sample_2d(cudaTextureObject_t texture, float x, float y, float level) {
    seen = tex2DLod<float>(texture, x, y, level);
}

__global__ void sample_3d(cudaTextureObject_t texture) {
    seen = tex3D<short2>(texture, 1, 0, 1).y;
}

__global__ void fetch_1d(cudaTextureObject_t texture, int index) {
    seen = tex1Dfetch<float4>(texture, index).z;
}

__global__ void double_cell(cudaSurfaceObject_t surface, int x, int y) {
    surf2Dwrite(2 * surf2Dread<float>(surface, 4 * x, y), surface, 4 * x, y);
}

static float result() {
    OK(cudaDeviceSynchronize());
    return seen;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc sampling) {
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    return texture;
}

static cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

static const float CELLS[2][4] = {{0, 1, 2, 3}, {10, 11, 12, 13}};
static const cudaChannelFormatDesc FLOATS = {32, 0, 0, 0, cudaChannelFormatKindFloat};

static void flat_array() {
    cudaArray_t array, other;
    OK(cudaMallocArray(&array, &FLOATS, 4, 2, cudaArraySurfaceLoadStore));
    OK(cudaMallocArray(&other, &FLOATS, 3, 2));
    OK(cudaMemcpy2DToArray(array, 0, 0, CELLS, 16, 16, 2, cudaMemcpyHostToDevice));
    cudaResourceDesc resource = resource_of(array);
    cudaTextureDesc sampling = {{cudaAddressModeWrap, cudaAddressModeClamp}, cudaFilterModeLinear};
    sampling.normalizedCoords = 1;
    cudaTextureObject_t texture = texture_of(resource, sampling);
    sample_2d<<<1, 1>>>(texture, 1.5, 0.5, 0);
    EQUAL(result(), 6.5);

    cudaTextureDesc told;
    OK(cudaGetTextureObjectTextureDesc(&told, texture));
    HOLDS(!memcmp(&told, &sampling, sizeof told));
    OK(cudaDestroyTextureObject(texture));

    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &resource));
    double_cell<<<1, 1>>>(surface, 1, 1);
    OK(cudaGetSurfaceObjectResourceDesc(&resource, surface));
    HOLDS(resource.res.array.array == array);
    OK(cudaDestroySurfaceObject(surface));

    // These three run on from one row into the next.
    float back[5];
    OK(cudaMemcpyToArray(other, 0, 0, CELLS, 24, cudaMemcpyHostToDevice));
    OK(cudaMemcpyArrayToArray(other, 8, 0, array, 0, 1, 12));
    OK(cudaMemcpyFromArray(back, other, 4, 0, sizeof back, cudaMemcpyDeviceToHost));
    HOLDS(back[0] == 1 && back[1] == 10 && back[2] == 22 && back[3] == 12 && back[4] == 11);
    OK(cudaMemcpy2DArrayToArray(other, 0, 0, array, 12, 0, 4, 2));
    OK(cudaMemcpy2DFromArray(back, 4, other, 0, 0, 4, 2, cudaMemcpyDeviceToHost));
    HOLDS(back[0] == 3 && back[1] == 13);
    FAILS(cudaMemcpy2DFromArray(back, 4, other, 0, 1, 4, 2, cudaMemcpyDeviceToHost),
          cudaErrorInvalidValue);
    OK(cudaFreeArray(array));
    OK(cudaFreeArray(other));
}

static void volume() {
    cudaChannelFormatDesc pairs = cudaCreateChannelDesc<short2>(), told;
    cudaArray_t array;
    OK(cudaMalloc3DArray(&array, &pairs, {2, 1, 2}));
    cudaExtent extent;
    OK(cudaArrayGetInfo(&told, &extent, NULL, array));
    HOLDS(!memcmp(&told, &pairs, sizeof told) && extent.width == 2 && extent.depth == 2);
    short2 cells[] = {{1, -1}, {2, -2}};
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {cells, 4, 1, 1};
    copy.dstArray = array;
    copy.dstPos = {1, 0, 0};
    copy.extent = {1, 1, 2};
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    cudaResourceDesc resource = resource_of(array);
    sample_3d<<<1, 1>>>(texture_of(resource, {}));
    EQUAL(result(), -2);

    cudaTextureObject_t texture;
    cudaTextureDesc linear = {{}, cudaFilterModeLinear};
    FAILS(cudaCreateTextureObject(&texture, &resource, &linear, NULL),
          cudaErrorInvalidFilterSetting);
    cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
    FAILS(cudaMallocArray(&array, &three, 4, 4), cudaErrorInvalidChannelDescriptor);
}

static void mipmap() {
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &FLOATS, {4, 2, 0}, 2));
    cudaArray_t level;
    OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 1));
    OK(cudaMemcpy2DToArray(level, 0, 0, CELLS[1], 8, 8, 1, cudaMemcpyHostToDevice));
    cudaTextureDesc sampling = {};
    sampling.normalizedCoords = 1;
    sampling.maxMipmapLevelClamp = 1;
    sample_2d<<<1, 1>>>(texture_of(resource, sampling), 0.75, 0.5, 1);
    EQUAL(result(), 11);
    OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

static void linear_memory() {
    uchar4 pixels[] = {{1, 2, 3, 4}, {0, 0, 255, 0}}, *copy = allocate<uchar4>(2);
    OK(cudaMemcpy(copy, pixels, sizeof pixels, cudaMemcpyDefault));
    cudaResourceDesc resource = {cudaResourceTypeLinear}, told;
    resource.res.linear = {copy, cudaCreateChannelDesc<uchar4>(), sizeof pixels};
    cudaTextureObject_t texture = texture_of(resource, {{}, {}, cudaReadModeNormalizedFloat});
    fetch_1d<<<1, 1>>>(texture, 1);
    EQUAL(result(), 1);
    OK(cudaGetTextureObjectResourceDesc(&told, texture));
    HOLDS(told.res.linear.devPtr == copy && told.res.linear.desc.w == 8);

    void *plane;
    size_t pitch;
    OK(cudaMallocPitch(&plane, &pitch, 16, 2));
    OK(cudaMemcpy2D(plane, pitch, CELLS, 16, 16, 2, cudaMemcpyHostToDevice));
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {plane, FLOATS, 4, 2, pitch};
    sample_2d<<<1, 1>>>(texture_of(resource, {}), 2.5, 1.5, 0);
    EQUAL(result(), 12);
}

int main() {
    flat_array();
    volume();
    mipmap();
    linear_memory();
}
