#pragma once
// The kinship that a PED file leads one to expect.

#include <array>

#include "src/options/pedigree_file.hpp"

namespace plait::joint {

/// The samples and their ancestors. Memory is linear in their number, however they are connected.
class Ancestry {
 public:
  Ancestry(const options::Pedigree& pedigree, std::span<const std::string> samples);

  /// The samples that are the father and the mother, or -1.
  [[nodiscard]] std::array<int, 2> parents_of(int sample) const;
  /// The kinship of `sample` with each sample, if founders are unrelated.
  [[nodiscard]] std::vector<double> kinships_of(int sample) const;

 private:
  struct Member {
    std::array<int, 2> parents{};
    int sample = -1;
    double own_share = 0;  ///< the part of the kinship with oneself that the parents' kinships do not explain
  };

  /// The share of a member's genome that is expected to come from each member up to it.
  [[nodiscard]] std::vector<double> shares_of(int member) const;
  void set_own_shares();

  std::vector<Member> members_{1};  ///< parents before children; the first stands for any unknown parent
  std::vector<int> member_of_;      ///< by sample
};

}  // namespace plait::joint
