#pragma once
// What a device needs to genotype the windows of a batch, and what it returns.

#include "callers/records/site_record.hpp"

namespace plait::calls {

/// What a window is genotyped for.
enum class Purpose : u8 { kNothing, kHetGroups, kRecords };

struct WindowRequest {
  genotype::GenotypeRequest genotype;
  bool is_for_host = false;
  Purpose purpose = Purpose::kRecords;  ///< records come with their groups
};

struct CallRequest {
  std::span<const WindowRequest> windows;
  model::SampleRates rates;
  genotype::GenotyperSettings settings;  ///< without MNPs
  bool has_gvcf = false;
  records::RecordDetail gvcf_detail = records::RecordDetail::kWhole;
};

struct CalledWindow {
  Extent vcf;  ///< its flat records, in CalledBatch::records
  Extent gvcf;
  Extent het_groups;
  /// If false, the host must genotype it: it was for the host, is too large, or needs fp64 likelihoods.
  bool is_called;
  bool has_unexplained_reads;
};

struct CalledBatch {
  std::span<const CalledWindow> windows;  ///< empty if no calls were asked for
  std::span<const std::byte> records;

  [[nodiscard]] bool has(int window) const { return !windows.empty() && windows[window].is_called; }
  [[nodiscard]] bool has_all() const {
    std::size_t first = 0;
    while (first < windows.size() && windows[first].is_called) ++first;
    return first > 0 && first == windows.size();
  }

  /// Appends the records in `part`, which is a window's. That needs only its place, its reference and its events.
  void append_variants(const ScoredWindow& window, Extent part, std::vector<Variant>& variants) const {
    for (u32 first = part.first; first < part.end();) {
      const records::FlatRecord record(const_cast<std::byte*>(&records[first]));
      records::append_variant(window, record, variants);
      first += record.bytes().size();
    }
  }
};

}  // namespace plait::calls
