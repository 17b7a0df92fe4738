// Writes the files of test_data/, all but the expected calls.

#include <iostream>

#include "tests/support/data_set.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: plait-make-sample FOLDER\n";
    return 2;
  }
  try {
    plait::test::bundled_sample().write(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
