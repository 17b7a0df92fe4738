#pragma once
// Reads a PED file: family, individual, father, mother and sex. The family's name and further columns are not used.

#include "callers/cohort/cohort.hpp"

namespace plait::options {

struct PedigreeRow {
  std::string name;
  std::string father;  ///< empty if unknown
  std::string mother;
  cohort::Sex sex = cohort::Sex::kUnknown;  ///< as given, or else as a father's or a mother's
};

struct Pedigree {
  std::vector<PedigreeRow> people;  ///< sorted by name, with the parents that have no row of their own
  std::vector<cohort::Family> families;
  std::vector<cohort::Sex> sexes;  ///< by sample
};

/// It is empty if `path` is. Throws if the rows contradict each other, or name none of the `samples`.
Pedigree read_pedigree(const std::string& path, std::span<const std::string> samples);

}  // namespace plait::options
