/* clang's CUDA headers, and cuda.h, which they include, use these names where nvcc's do not. A user
 * may have defined one, as with -DN=1024. restore_macros.h brings them back. */
#pragma push_macro("N")
#undef N
#pragma push_macro("X")
#undef X
#pragma push_macro("Y")
#undef Y
#pragma push_macro("V")
#undef V
#pragma push_macro("MAT")
#undef MAT
#pragma push_macro("Width")
#undef Width
#pragma push_macro("Height")
#undef Height
#pragma push_macro("Depth")
#undef Depth
#pragma push_macro("Pitch")
#undef Pitch
#pragma push_macro("Flags")
#undef Flags
#pragma push_macro("Format")
#undef Format
#pragma push_macro("pi")
#undef pi
