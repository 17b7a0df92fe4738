#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "tests/support/random.hpp"

namespace plait::test {

/// Runs, copies from near and far, and letters whose frequencies call for DEFLATE codes of every length.
inline std::vector<u8> random_text(Random& random, int longest) {
  const int size = random.chance(0.3) ? random.between(0, 300) : random.between(0, longest);
  const double noise = random.chance(0.1) ? 1 : 0.001;
  std::vector<u8> text;
  while (size_of(text) < size) {
    if (random.chance(noise)) {
      text.push_back(random.between(0, 255));
    } else if (text.empty() || random.chance(0.9)) {
      text.push_back(std::countr_zero(static_cast<unsigned>(random.between(1, 1 << 20))));
    } else {
      const int distance = random.between(1, std::min(size_of(text), 1 << random.between(0, 15)));
      for (int left = random.between(3, 1 << random.between(2, 9)); left > 0; --left)
        text.push_back(text[text.size() - distance]);
    }
  }
  text.resize(size);
  return text;
}

}  // namespace plait::test
