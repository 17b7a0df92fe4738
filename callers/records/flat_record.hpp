#pragma once
// One sample's record as numbers in one piece of memory, which is how a device makes and returns it.

#include <span>
#include <vector>

#include "plait/detail/exec/workspace.hpp"
#include "plait/detail/types/variant.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::records {

struct ListedAllele {
  u64 events;  ///< as in Site::alleles
  int allele;  ///< its index there
  u32 depth;   ///< AD
};

/// The first record of a phase set.
struct PhaseSet {
  Range ref;    ///< empty if the record is not phased
  u64 alt = 0;  ///< the events of its first ALT
};

/// What the trusted fragments of a record show.
struct ReadTally {
  int fragments = 0;
  i64 mapq_squares = 0;
  StrandTable strands;
  RankSums rank_sums;
};

/// Positions are the window's.
struct RecordHead {
  Range ref;
  int ploidy = 0;
  int allele_count = 0;       ///< without <NON_REF>
  int annotated_alleles = 0;  ///< those with allele-specific annotations: none, or all and any <NON_REF>
  int likelihood_count = 0;
  bool has_non_ref = false;
  bool has_genotype = false;
  bool varies = false;  ///< an ALT is called
  bool forced = false;
  bool is_annotated = false;
  FilterSet filters{};  ///< only a rejection's
  double quality = 0;
  double plain_quality = 0;  ///< without artefacts, for QD
  int depth = 0;
  int genotype_quality = 0;
  PhaseSet phase_set{};
  int side = 0;  ///< as in SampleCall
  ReadTally tally{};
};

/// A view of a RecordHead and the arrays that follow it.
class FlatRecord {
 public:
  FlatRecord() = default;
  PLAIT_HD explicit FlatRecord(std::byte* bytes) : bytes_(bytes) {}

  /// Takes the memory for a record with this head, and for up to `likelihoods` PLs. The arrays are uninitialised.
  template <LaneGroup Lanes>
  PLAIT_HD FlatRecord(Lanes lanes, Workspace& memory, const RecordHead& head, i64 likelihoods)
      : bytes_(memory.take<std::byte>(size_with(head, likelihoods)).data()) {
    lanes.once([&] { *operator->() = head; });
  }

  PLAIT_HD RecordHead* operator->() const { return reinterpret_cast<RecordHead*>(bytes_); }

  /// REF is first.
  [[nodiscard]] PLAIT_HD std::span<ListedAllele> alleles() const {
    return array_at<ListedAllele>(operator->() + 1, operator->()->allele_count);
  }
  [[nodiscard]] PLAIT_HD std::span<AlleleAnnotations> by_allele() const {
    return array_at<AlleleAnnotations>(end_of(alleles()), operator->()->annotated_alleles);
  }
  /// Indices of `alleles`; empty without a call.
  [[nodiscard]] PLAIT_HD std::span<int> genotype() const {
    return array_at<int>(end_of(by_allele()), operator->()->has_genotype ? operator->()->ploidy : 0);
  }
  [[nodiscard]] PLAIT_HD std::span<int> likelihoods() const {
    return array_at<int>(genotype().data() + operator->()->ploidy, operator->()->likelihood_count);
  }

  /// Their number is such that another record may follow.
  [[nodiscard]] PLAIT_HD std::span<const std::byte> bytes() const {
    return {bytes_, size_with(*operator->(), operator->()->likelihood_count)};
  }

 private:
  PLAIT_HD static std::size_t size_with(const RecordHead& head, i64 likelihoods) {
    const std::size_t size = sizeof(RecordHead) + (head.allele_count * sizeof(ListedAllele)) +
                             (head.annotated_alleles * sizeof(AlleleAnnotations)) +
                             ((head.ploidy + likelihoods) * sizeof(int));
    return (size + alignof(RecordHead) - 1) / alignof(RecordHead) * alignof(RecordHead);
  }

  template <class T>
  PLAIT_HD static T* end_of(std::span<T> items) {
    return items.data() + items.size();
  }

  template <class T>
  PLAIT_HD static std::span<T> array_at(void* first, int count) {
    return {static_cast<T*>(first), static_cast<std::size_t>(count)};
  }

  std::byte* bytes_ = nullptr;
};

/// The name of a phase set, as POS_REF_ALT.
std::string phase_id(const ScoredWindow& window, const PhaseSet& first);

/// Appends the record to `variants`. Of the window it needs only its place, its reference and its events.
void append_variant(const ScoredWindow& window, FlatRecord record, std::vector<Variant>& variants);

}  // namespace plait::records
