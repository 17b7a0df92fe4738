#pragma once
// One sample's variants, reduced to the fields that a comparison needs.

#include <array>
#include <cmath>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::compare {

enum Side : u8 { kTruth, kQuery };
inline constexpr std::array kSides = {kTruth, kQuery};

/// A record whose genotype has an ALT that changes the sequence. It lists only the called ALTs.
struct Call {
  static constexpr u8 kMissing = 3;

  const char* text = nullptr;  ///< REF and the ALTs, upper-case and concatenated
  std::array<u32, 3> lengths{};
  int pos = 0;
  u32 phase_set = 0;  ///< a hash of PS
  float quality = NAN;
  float genotype_quality = NAN;
  float score = NAN;             ///< the value of the --roc field
  u32 filter = 0;                ///< in CallSet::filters; 0 passes
  std::array<u8, 2> genotype{};  ///< a haploid call has its allele twice
  bool haploid = false;
  bool phased = false;

  [[nodiscard]] std::string_view allele(int index) const {
    return {text + (index > 0 ? lengths[0] : 0) + (index > 1 ? lengths[1] : 0), lengths[index]};
  }
  [[nodiscard]] int allele_count() const { return lengths[2] > 0 ? 3 : 2; }
  [[nodiscard]] bool changes(int index) const { return index != 0 && index != kMissing && allele(index) != "*"; }
  [[nodiscard]] Range ref_range() const { return {pos, pos + static_cast<int>(lengths[0])}; }

  /// The bases that decide which regions it is in: REF without a padding base. Empty for an insertion.
  [[nodiscard]] Range span() const {
    const auto padded = [&](int index) { return !changes(index) || allele(index)[0] == text[0]; };
    return {padded(genotype[0]) && padded(genotype[1]) ? pos + 1 : pos, ref_range().end};
  }
};

/// A query record that overlaps a truth call but is not a Call: a reference block, a genotype such as 0/0 or ./., or a
/// filtered record under --pass-only. These records explain FNs.
struct Uncalled {
  Range range;      ///< of REF, or up to END
  int max_end = 0;  ///< the highest end of this record and the earlier ones of its contig
  u32 filter = 0;   ///< in CallSet::filters; 0 passes
  std::string_view ref;
  std::string_view alts;
  std::string_view genotype;
  float quality = NAN;
  float genotype_quality = NAN;
  float depth = NAN;  ///< MIN_DP, or else DP
};

struct CallSet {
  std::string path;
  std::string sample;
  std::vector<std::vector<Call>> by_contig;     ///< indexed by the reference's contigs; sorted by position
  std::vector<std::vector<Uncalled>> uncalled;  ///< likewise
  std::vector<std::string> programs;            ///< named in the header
  std::vector<std::string> filters = {"PASS"};
  u64 symbolic = 0;  ///< records left out because all that they call is symbolic, such as <DEL>
  std::unique_ptr<std::pmr::monotonic_buffer_resource> text = std::make_unique<std::pmr::monotonic_buffer_resource>();
};

using CallSets = std::array<CallSet, 2>;

/// The call's GT field and ALT column, as in a VCF.
std::string genotype_text(const Call& call);
std::string alt_text(const Call& call);

/// The programs and versions that the `##` lines of a VCF header name.
std::vector<std::string> programs_in(const std::vector<std::string>& meta_lines);

/// hap.py's subtypes, by an indel's longest allele. A complex indel (C) changes bases as well as the length.
enum class Subtype : u8 { kSnp, kC1, kC6, kC16, kD1, kD6, kD16, kI1, kI6, kI16 };
inline constexpr std::array<std::string_view, 10> kSubtypeNames = {
    "*", "C1_5", "C6_15", "C16_PLUS", "D1_5", "D6_15", "D16_PLUS", "I1_5", "I6_15", "I16_PLUS"};

enum Type : u8 { kIndel, kSnp };
inline constexpr std::array kTypes = {kIndel, kSnp};
inline constexpr std::array<std::string_view, 2> kTypeNames = {"INDEL", "SNP"};

enum class Zygosity : u8 { kHet, kHomAlt, kHetAlt };
inline constexpr std::array<std::string_view, 3> kZygosityNames = {"het", "homalt", "hetalt"};

/// The categories in which a call is counted. A record with any indel allele is an indel; an MNP is one SNP.
struct Traits {
  Subtype subtype = Subtype::kSnp;
  Zygosity zygosity = Zygosity::kHet;
  u16 transitions = 0;
  u16 transversions = 0;

  [[nodiscard]] Type type() const { return subtype == Subtype::kSnp ? kSnp : kIndel; }
};

Traits traits_of(const Call& call);

/// Replaces `range` of the contig with `bases`.
struct Edit {
  Range range;
  std::string_view bases;

  friend bool operator==(const Edit&, const Edit&) = default;
};

/// Trims the bases that an ALT shares with REF. In a repeat, the position depends on which end is trimmed first.
Edit edit_of(const Call& call, int allele, bool prefix_first = true);
Edit edit_of(int pos, std::string_view ref, std::string_view alt, bool prefix_first = true);

}  // namespace plait::compare
