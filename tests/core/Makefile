# Builds the fuzzer in the current folder, for scripts/sanitize.sh. No two sources may share a name.

CXX := ccache $(CXX)
FOLDERS := $(wildcard $(ROOT)/src/core/*) $(ROOT)/tests/core
OBJECTS := $(notdir $(patsubst %.cpp,%.o,$(wildcard $(FOLDERS:=/*.cpp))))
CXXFLAGS := -std=c++17 -O1 -g1 -pthread -MMD -MP -D_GLIBCXX_ASSERTIONS -I$(ROOT)/src \
  -fsanitize=$(SANITIZERS) -fno-sanitize-recover=all
vpath %.cpp $(FOLDERS)

fuzz: $(OBJECTS)
	$(CXX) $(CXXFLAGS) $^ -o $@

-include $(OBJECTS:.o=.d)
