# Run by scripts/lib/test-unit, from the top of the checkout, with VARIANT and BUILD set.

FLAGS := -std=gnu11 -D_GNU_SOURCE -DTP_TESTING $(if $(PORTABLE),-DTP_PORTABLE) -Isrc -g -O1 -Wall -Wextra -Werror
LIBRARIES := -lz -pthread
ifeq ($(VARIANT),tsan)
FLAGS += -fsanitize=thread
else ifeq ($(VARIANT),musl)
CC := musl-gcc
FLAGS += -isystem $(BUILD)/zlib -L$(BUILD)/zlib
# musl-gcc has only glibc's unwinder, which this file needs. No unit test calls it.
LEFT_OUT := src/base/callers.c
else ifeq ($(VARIANT),aarch64)
CC := aarch64-linux-gnu-gcc
FLAGS += -DTP_UNDER_QEMU -isystem $(BUILD)/zlib -L$(BUILD)/zlib
else ifeq ($(VARIANT),windows)
CC := x86_64-w64-mingw32-gcc
SUFFIX := .exe
LIBRARIES := -static -lz -lws2_32 -lsynchronization
endif

OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(LEFT_OUT),$(wildcard src/base/*.c src/sched/*.c src/pprof/*.c)))

$(BUILD)/%_test$(SUFFIX): $(BUILD)/tests/unit/%_test.o $(OBJECTS)
	$(CC) $(FLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/%.o: %.c tests/unit/Makefile
	mkdir -p $(@D)
	$(CC) $(FLAGS) -MMD -MP -c $< -o $@

.SECONDARY:
-include $(wildcard $(BUILD)/*/*/*.d)
