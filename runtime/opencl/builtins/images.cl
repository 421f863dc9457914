/* Images, on the texture units. A 1D image is a 2D one with one row. */
#include "builtins.h"

#define INLINE static inline __attribute__((always_inline))

typedef constant OpenclImage *Image;

#define IMAGE(image) ((Image)__builtin_astype(image, ulong))

constant void *__translate_sampler_initializer(int bits) {
    return (constant void *)(ulong)bits;
}

INLINE ulong texture_for(Image image, ulong sampler) {
    uint bits = (uint)sampler;
    return image->textures[bits % SAMPLER_NEAREST +
                           (bits & SAMPLER_LINEAR ? SAMPLERS_FOR_EACH_FILTER : 0)];
}

INLINE int nearest_layer(Image image, float layer) {
    return clamp((int)rint(layer), 0, image->extent[2] - 1);
}

/* ---- Reading ---- */

/* Where each kind of image is read, from floating-point coordinates `at`. */
#define AT_image1d_t "2d", "f32", "%5, %6", "f"(at), "f"(0.5f)
#define AT_image2d_t "2d", "f32", "%5, %6", "f"(at.x), "f"(at.y)
#define AT_image3d_t "3d", "f32", "%5, %6, %7, %7", "f"(at.x), "f"(at.y), "f"(at.z)
#define AT_image1d_array_t                                                                         \
    "a2d", "f32", "%5, %6, %7, %7", "r"(nearest_layer(image, at.y)), "f"(at.x), "f"(0.5f)
#define AT_image2d_array_t                                                                         \
    "a2d", "f32", "%5, %6, %7, %7", "r"(nearest_layer(image, at.z)), "f"(at.x), "f"(at.y)
#define AT_image1d_buffer_t "1d", "s32", "%5", "r"(image->first_texel + at)

#define FETCH(type, constraint, ...) FETCH_AT(type, constraint, __VA_ARGS__)
#define FETCH_AT(type, constraint, shape, coordinate, list, ...)                                   \
    __asm__("tex." shape ".v4." type "." coordinate " {%0, %1, %2, %3}, [%4, {" list "}];"         \
            : constraint(x), constraint(y), constraint(z), constraint(w)                           \
            : "l"(texture), __VA_ARGS__)

#define FETCHER(Kind, Place, Type, type, constraint)                                               \
    INLINE Type##4 fetch_##Type##_##Kind(Image image, ulong texture, Place at) {                   \
        Type x, y, z, w;                                                                           \
        FETCH(type, constraint, AT_##Kind);                                                        \
        int order = image->channel_order;                                                          \
        bool is_swapped = order == CLK_BGRA;                                                       \
        bool has_alpha = order != CLK_R && order != CLK_RG;                                        \
        return (Type##4)(is_swapped ? z : x, y, is_swapped ? x : z, has_alpha ? w : 1);            \
    }

#define SAMPLER(sampler) __builtin_astype(sampler, ulong)

#define SAMPLED(Kind, n, name, Type, Fetched)                                                      \
    BUILTIN Type##4 name(read_only Kind image, sampler_t sampler, float##n at) {                   \
        ulong texture = texture_for(IMAGE(image), SAMPLER(sampler));                               \
        return convert_##Type##4(fetch_##Fetched##_##Kind(IMAGE(image), texture, at));             \
    }                                                                                              \
    BUILTIN Type##4 name(read_only Kind image, sampler_t sampler, int##n at) {                     \
        ulong texture = texture_for(IMAGE(image), SAMPLER(sampler) % SAMPLER_NEAREST);             \
        return convert_##Type##4(                                                                  \
            fetch_##Fetched##_##Kind(IMAGE(image), texture, convert_float##n(at)));                \
    }                                                                                              \
    UNSAMPLED(Kind, n, name, Type, Fetched, convert_float##n(at))

#define UNSAMPLED(Kind, n, name, Type, Fetched, place)                                             \
    BUILTIN Type##4 name(read_only Kind image, int##n at) {                                        \
        return convert_##Type##4(                                                                  \
            fetch_##Fetched##_##Kind(IMAGE(image), IMAGE(image)->textures[0], place));             \
    }
#define BUFFERED(Kind, n, name, Type, Fetched) UNSAMPLED(Kind, n, name, Type, Fetched, at)

#define READERS(READ, Kind, n, Place)                                                              \
    FETCHER(Kind, Place, float, "f32", "=f")                                                       \
    FETCHER(Kind, Place, int, "s32", "=r")                                                         \
    FETCHER(Kind, Place, uint, "u32", "=r")                                                        \
    READ(Kind, n, read_imagef, float, float)                                                       \
    READ(Kind, n, read_imageh, half, float)                                                        \
    READ(Kind, n, read_imagei, int, int)                                                           \
    READ(Kind, n, read_imageui, uint, uint)
READERS(SAMPLED, image1d_t, , float)
READERS(SAMPLED, image2d_t, 2, float2)
READERS(SAMPLED, image3d_t, 4, float4)
READERS(SAMPLED, image1d_array_t, 2, float2)
READERS(SAMPLED, image2d_array_t, 4, float4)
READERS(BUFFERED, image1d_buffer_t, , int)

/* ---- Writing. A colour is packed as four channels, of which the texel takes the first. ---- */

INLINE uint4 pack_bytes(Image image, uint4 color) {
    color = (image->channel_order == CLK_BGRA ? color.zyxw : color) & 0xFF;
    return (uint4)(color.x | color.y << 8 | color.z << 16 | color.w << 24, 0, 0, 0);
}

INLINE uint4 pack_shorts(uint4 color) {
    return (uint4)((color.even & 0xFFFF) | color.odd << 16, 0, 0);
}

INLINE uint4 pack_float(Image image, float4 color) {
    int type = image->channel_type;
    if (type == CLK_FLOAT)
        return as_uint4(color);
    if (type == CLK_HALF_FLOAT)
        return pack_shorts(convert_uint4(as_ushort4(convert_half4(color))));
    bool is_signed = type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16;
    bool is_narrow = type == CLK_SNORM_INT8 || type == CLK_UNORM_INT8;
    float largest = (is_narrow ? UCHAR_MAX : USHRT_MAX) >> is_signed;
    float4 limited = clamp(color == color ? color : 0, is_signed ? -1.0f : 0.0f, 1.0f);
    uint4 steps = as_uint4(convert_int4(rint(limited * largest)));
    return is_narrow ? pack_bytes(image, steps) : pack_shorts(steps);
}

INLINE uint4 pack_half(Image image, half4 color) {
    return pack_float(image, convert_float4(color));
}

INLINE uint4 pack_int(Image image, int4 color) {
    if (image->channel_type == CLK_SIGNED_INT8)
        return pack_bytes(image, as_uint4(clamp(color, CHAR_MIN, CHAR_MAX)));
    if (image->channel_type == CLK_SIGNED_INT16)
        return pack_shorts(as_uint4(clamp(color, SHRT_MIN, SHRT_MAX)));
    return as_uint4(color);
}

INLINE uint4 pack_uint(Image image, uint4 color) {
    if (image->channel_type == CLK_UNSIGNED_INT8)
        return pack_bytes(image, min(color, (uint)UCHAR_MAX));
    if (image->channel_type == CLK_UNSIGNED_INT16)
        return pack_shorts(min(color, (uint)USHRT_MAX));
    return color;
}

/* A store outside the surface does nothing. */
#define STORE(shape, list, form, values, ...)                                                      \
    __asm__ volatile("sust.b." shape form ".zero [%0, {" list "}], {" values "};"                  \
                     :                                                                             \
                     : "l"(image->surface), "r"(at.x * size), "r"(at.y), "r"(at.z), __VA_ARGS__)

#define STORER(name, shape, list)                                                                  \
    INLINE void name(Image image, int3 at, uint4 texel) {                                          \
        int size = image->texel_size;                                                              \
        if (size == 16)                                                                            \
            STORE(shape, list, ".v4.b32", "%4, %5, %6, %7", "r"(texel.x), "r"(texel.y),            \
                  "r"(texel.z), "r"(texel.w));                                                     \
        else if (size == 4)                                                                        \
            STORE(shape, list, ".b32", "%4", "r"(texel.x));                                        \
        else if (size == 8)                                                                        \
            STORE(shape, list, ".v2.b32", "%4, %5", "r"(texel.x), "r"(texel.y));                   \
        else if (size == 2)                                                                        \
            STORE(shape, list, ".b16", "%4", "h"((ushort)texel.x));                                \
        else                                                                                       \
            STORE(shape, list, ".b8", "%4", "h"((ushort)texel.x));                                 \
    }
STORER(store_flat, "2d", "%1, %2")
STORER(store_deep, "3d", "%1, %2, %3, %3")
STORER(store_layered, "a2d", "%3, %1, %2, %2")

INLINE void store_in_buffer(Image image, int3 at, uint4 texel) {
    int size = image->texel_size;
    if ((uint)at.x >= (uint)image->extent[0])
        return;
    if (size == 16)
        ((global uint4 *)image->surface)[at.x] = texel;
    else if (size == 4)
        ((global uint *)image->surface)[at.x] = texel.x;
    else if (size == 8)
        ((global uint2 *)image->surface)[at.x] = texel.xy;
    else if (size == 2)
        ((global ushort *)image->surface)[at.x] = texel.x;
    else
        ((global uchar *)image->surface)[at.x] = texel.x;
}

#define WRITER(name, Type, Kind, n, store, ...)                                                    \
    BUILTIN void name(write_only Kind image, int##n at, Type##4 color) {                           \
        store(IMAGE(image), (int3)(__VA_ARGS__), pack_##Type(IMAGE(image), color));                \
    }
#define WRITERS(...)                                                                               \
    WRITER(write_imagef, float, __VA_ARGS__)                                                       \
    WRITER(write_imageh, half, __VA_ARGS__)                                                        \
    WRITER(write_imagei, int, __VA_ARGS__)                                                         \
    WRITER(write_imageui, uint, __VA_ARGS__)
WRITERS(image1d_t, , store_flat, at, 0, 0)
WRITERS(image2d_t, 2, store_flat, at, 0)
WRITERS(image3d_t, 4, store_deep, at.xyz)
WRITERS(image1d_array_t, 2, store_layered, at.x, 0, at.y)
WRITERS(image2d_array_t, 4, store_layered, at.xyz)
WRITERS(image1d_buffer_t, , store_in_buffer, at, 0, 0)

/* ---- Queries ---- */

#define QUERY(Result, name, Kind, ...)                                                             \
    BUILTIN Result get_image_##name(read_only Kind given) {                                        \
        Image image = IMAGE(given);                                                                \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    BUILTIN Result get_image_##name(write_only Kind given) {                                       \
        Image image = IMAGE(given);                                                                \
        return __VA_ARGS__;                                                                        \
    }
#define QUERIES_1D(Kind)                                                                           \
    QUERY(int, width, Kind, image->extent[0])                                                      \
    QUERY(int, channel_order, Kind, image->channel_order)                                          \
    QUERY(int, channel_data_type, Kind, image->channel_type)
#define QUERIES_2D(Kind)                                                                           \
    QUERIES_1D(Kind)                                                                               \
    QUERY(int, height, Kind, image->extent[1])                                                     \
    QUERY(int2, dim, Kind, (int2)(image->extent[0], image->extent[1]))
QUERIES_1D(image1d_t)
QUERIES_1D(image1d_buffer_t)
QUERIES_1D(image1d_array_t)
QUERIES_2D(image2d_t)
QUERIES_2D(image2d_array_t)
QUERIES_1D(image3d_t)
QUERY(int, height, image3d_t, image->extent[1])
QUERY(int, depth, image3d_t, image->extent[2])
QUERY(int4, dim, image3d_t, (int4)(image->extent[0], image->extent[1], image->extent[2], 0))
QUERY(size_t, array_size, image1d_array_t, image->extent[2])
QUERY(size_t, array_size, image2d_array_t, image->extent[2])
