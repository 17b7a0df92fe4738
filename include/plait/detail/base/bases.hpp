#pragma once
// Bases are one byte each: A, C, G, T are 0 to 3, and anything else is kN.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait {

using Bases = std::span<const u8>;

inline constexpr u8 kN = 4;

/// It is branch-free, so that loops over it are vectorised.
constexpr u8 encode_base(char letter) {
  const auto is = [lower = static_cast<u8>(letter | 0x20)](u8 base, u8 code) { return lower == base ? kN - code : 0; };
  return kN - (is('a', 0) | is('c', 1) | is('g', 2) | is('t', 3));
}

constexpr char decode_base(u8 base) { return "ACGTN"[base]; }

inline std::vector<u8> encode_bases(std::string_view letters) {
  std::vector<u8> bases(letters.size());
  std::ranges::transform(letters, bases.begin(), encode_base);
  return bases;
}

inline std::string decode_bases(Bases bases) {
  std::string letters(bases.size(), 'N');
  std::ranges::transform(bases, letters.begin(), decode_base);
  return letters;
}

}  // namespace plait
