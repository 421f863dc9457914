# A thin front for CMake. docs/development.md describes the targets and the variables.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
OPENCL_VENDORS ?=
JOBS ?=
TESTS ?= .
FUZZ_SCALE ?= 200
FUZZ_SECONDS ?= 300
FUZZERS ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export LLPTX_BUILD_DIR := $(BUILD)
export PYTHONDONTWRITEBYTECODE := 1
LLPTX = "$(BUILD)/bin/llptx"

.PHONY: all demo test install package wheel windows bench corpus fuzz fuzz-readers stress lint clean
.NOTPARALLEL:

# $(call configure,WHAT) and $(call build,WHAT) first set up the tools for WHAT.
define configure
	@scripts/setup $(1)
	@cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
endef
define build
	$(call configure,$(1))
	@cmake --build "$(BUILD)"
endef

# A benchmark that this machine cannot run says why, and exits with 77.
benchmark = @echo; python3 -m bench.$(1) || [ $$? = 77 ]

all:
	$(call build,build)

demo:
	$(call build,use)
	$(LLPTX) ptx -arch=sm_90 examples/saxpy.ll
	$(LLPTX) run examples/saxpy.ll --block 4 -- 4 2.5 in:f32x4=iota inout:f32=10,20,30,40
	$(LLPTX) run examples/mandelbrot.ll --block 256
	$(LLPTX) run --report examples/pi.cu

# CTest shows nothing of a test that passes, so pytest's counts and skips come from its log.
test:
	$(call build,test)
	@ctest --test-dir "$(BUILD)" --parallel $$(nproc) --output-on-failure -R "$(TESTS)" \
	    --no-tests=error; status=$$?; \
	    grep -E '^(SKIPPED |.* is skipped: |[0-9]+ (passed|failed|skipped))' \
	        "$(BUILD)/Testing/Temporary/LastTest.log"; exit $$status

install:
	$(call build,use)
	@cmake --install "$(BUILD)" --prefix "$(PREFIX)"
ifneq ($(OPENCL_VENDORS),)
	@mkdir -p "$(OPENCL_VENDORS)"
	@platform=$$(realpath -e "$(PREFIX)/lib/llptx/libllptx-opencl.so") && \
	    echo "$$platform" > "$(OPENCL_VENDORS)/llptx.icd"
endif

package:
	$(call build,use)
	@cpack --config "$(BUILD)/CPackConfig.cmake"
	@mkdir -p dist && mv "$(BUILD)"/packages/llptx* dist

wheel:
	@scripts/setup wheel
	python3 -m pip wheel --no-deps --wheel-dir dist .

windows:
	$(call build,windows)
	@cmake -S . -B "$(BUILD)/windows" -G Ninja --log-level=WARNING --toolchain cmake/mingw.cmake \
	    --no-warn-unused-cli $(CMAKE_FLAGS)
	@cmake --build "$(BUILD)/windows"
	python3 -m pytest tests/windows/under_wine.py

bench:
	$(call build,bench)
	$(call benchmark,prepare)
	$(call benchmark,compile_time $(if $(JOBS),"$(JOBS)"))
	$(call benchmark,ptxas_time $(if $(JOBS),"$(JOBS)"))
	$(call benchmark,growth)
	$(call benchmark,build_time)
	$(call benchmark,kernel_time)
	$(call benchmark,agreement)
	$(call benchmark,algorithms)
	$(call benchmark,openmp_time)
	$(call benchmark,simulator_time)
	$(call benchmark,numba_time)
	$(call benchmark,triton_time)
	$(call benchmark,opencl_time)

corpus:
	$(if $(JOBS),,$(error name a folder of jobs: make corpus JOBS=DIR))
	$(call build,test)
	@python3 -m bench.corpus "$(JOBS)"

fuzz:
	$(call build,test)
	LLPTX_FUZZ_SCALE=$(FUZZ_SCALE) python3 -m pytest -m fuzz --numprocesses auto

fuzz-readers:
	$(call build,fuzz)
	@cmake -S . -B "$(BUILD)/fuzzer" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang-22 \
	    -DLLPTX_SANITIZE=fuzzer
	@cmake --build "$(BUILD)/fuzzer" --target fuzzers
	PYTHONPATH=tests python3 -m fuzzers $(FUZZ_SECONDS) $(FUZZERS)

stress:
	$(call build,test)
	LLPTX_STRESS_COUNT=100000 python3 -m pytest -s tests/nvvm/test_threads.py
	@cmake -S . -B "$(BUILD)/threads" -G Ninja --log-level=WARNING -DLLPTX_SANITIZE=thread
	@cmake --build "$(BUILD)/threads" --target nvvm_stress
	LLPTX_BUILD_DIR="$(BUILD)/threads" python3 -m pytest tests/nvvm/test_threads.py

lint:
	$(call configure,lint)
	@scripts/lint "$(BUILD)"

# Only a folder that CMake made is removed, whatever BUILD names.
clean:
	if [ -f "$(BUILD)/CMakeCache.txt" ] && [ ! -f "$(BUILD)/CMakeLists.txt" ]; then rm -r "$(BUILD)"; fi
