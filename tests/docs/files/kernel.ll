; Stands for the reader's kernel.
define ptx_kernel void @kernel() {
  ret void
}
