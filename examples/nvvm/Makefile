# Builds the examples into OUT. They read their IR from the current folder, so run them from here:
#
#     make && ../../build/bin/llptx sim ../../build/examples/launch
#
# Without `llptx sim` they run on the GPU.
LLPTX ?= ../../build
CUDA_HOME ?= /usr/local/cuda
OUT ?= $(LLPTX)/examples
CFLAGS ?= -O2 -Wall -Wextra

PROGRAMS = launch shared_memory heap_and_printf unified_memory device_launch cuda_linking
LIBNVVM_HOME = $(shell cd "$(LLPTX)/lib/llptx/nvvm" && pwd)

all: $(PROGRAMS:%=$(OUT)/%) $(OUT)/collatz.ptx

# The simulator has the driver's name and functions, so linking needs no driver.
$(OUT)/%: %.c $(OUT)/host.o
	$(CC) $(CFLAGS) -isystem "$(CUDA_HOME)/include" $^ -o $@ \
	    -L"$(LIBNVVM_HOME)/lib64" -Wl,-rpath,"$(LIBNVVM_HOME)/lib64" -lnvvm \
	    -L"$(LLPTX)/lib/llptx/sim" -l:libcuda.so.1

$(OUT)/host.o: host.c host.h | $(OUT)
	$(CC) $(CFLAGS) -I"$(LIBNVVM_HOME)/include" -isystem "$(CUDA_HOME)/include" -c $< -o $@

$(OUT)/collatz.ptx: collatz.cu | $(OUT)
	"$(CUDA_HOME)/bin/nvcc" -ptx -rdc=true -arch=sm_75 $< -o $@

$(OUT):
	mkdir -p $@
