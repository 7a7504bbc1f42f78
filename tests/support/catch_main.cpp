#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <string>
#include <vector>

#include "base/worker.hpp"

// A test that starts a worker starts its own program again.
int main(int argc, char** argv) {
  return clsweep::serve_as_worker(std::vector<std::string>{argv + 1, argv + argc})
             ? 0
             : Catch::Session{}.run(argc, argv);
}
