CFLAGS ?= -O2 -g -std=c11 -Wall -Wextra

ifeq ($(OS),Windows_NT)
EXTENSION = dll
else ifeq ($(shell uname),Darwin)
EXTENSION = dylib
else
EXTENSION = so
endif

my-plugin.$(EXTENSION): plugin.c fanlight_plugin.h
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden -o $@ plugin.c -lm

test: plugin.c test.c fanlight_plugin.h
	$(CC) $(CFLAGS) -Wno-unused-parameter -o plugin-test plugin.c test.c -lm
	./plugin-test

clean:
	rm -f my-plugin.$(EXTENSION) plugin-test

.PHONY: test clean
