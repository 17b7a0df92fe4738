#include "src/output/realignment.hpp"

#include <edlib.h>

#include <algorithm>

#include "callers/fragments/fragments.hpp"
#include "plait/detail/exec/host_memory.hpp"

namespace plait::output {
namespace {

constexpr int kInserted = -1;

struct Haplotype {
  std::string bases;
  std::vector<int> positions;  ///< of each base in the window's reference, or kInserted
};

Haplotype haplotype_of(const ScoredWindow& window, u64 events) {
  Haplotype haplotype;
  apply_events(window.ref, {0, size_of(window.ref)}, window.events, events,
               [&](u8 base) { haplotype.bases += decode_base(base); });
  int pos = 0;
  for (; events != 0; events &= events - 1) {
    const Event& event = window.events[std::countr_zero(events)];
    if (event.is_snp()) continue;
    while (pos < event.pos) haplotype.positions.push_back(pos++);
    haplotype.positions.insert(haplotype.positions.end(), event.alt_length, kInserted);
    pos = event.end();
  }
  while (pos < size_of(window.ref)) haplotype.positions.push_back(pos++);
  return haplotype;
}

/// The reference position of each read base, from its edit-distance alignment (edlib) to the haplotype.
std::vector<int> positions_on(const Haplotype& haplotype, const std::string& read) {
  const EdlibAlignResult result =
      edlibAlign(read.data(), size_of(read), haplotype.bases.data(), size_of(haplotype.bases),
                 edlibNewAlignConfig(-1, EDLIB_MODE_HW, EDLIB_TASK_PATH, nullptr, 0));
  std::vector<int> positions;
  if (result.status == EDLIB_STATUS_OK && result.alignment != nullptr) {
    int at = result.startLocations[0];
    for (const unsigned char op : std::span(result.alignment, result.alignmentLength)) {
      if (op != EDLIB_EDOP_DELETE) positions.push_back(op == EDLIB_EDOP_INSERT ? kInserted : haplotype.positions[at]);
      if (op != EDLIB_EDOP_INSERT) ++at;
    }
  }
  edlibFreeAlignResult(result);
  positions.resize(read.size(), kInserted);
  return positions;
}

/// Sets the row's position and alignment columns. A read that lies wholly in an insertion is put at `fallback`.
void set_alignment(std::span<const int> positions, int origin, int fallback, AlignedRow& row) {
  int next = kInserted;
  row.pos = fallback;
  for (const int pos : positions) {
    if (pos != kInserted && next == kInserted) row.pos = origin + pos;
    if (pos != kInserted && next != kInserted) row.columns.append(pos - next, 'D');
    row.columns += pos == kInserted ? 'I' : 'M';
    next = pos == kInserted ? next : pos + 1;
  }
}

}  // namespace

std::vector<AlignedRow> realign(const ScoredWindow& window, const pairhmm::WindowDetail& detail,
                                const reads::ReadSet& reads) {
  std::vector<Haplotype> haplotypes;
  std::vector<AlignedRow> rows;
  for (const u64 events : window.haplotypes) {
    AlignedRow& row = rows.emplace_back();
    row.haplotype = size_of(haplotypes);
    row.bases = haplotypes.emplace_back(haplotype_of(window, events)).bases;
    set_alignment(haplotypes.back().positions, window.origin, window.origin, row);
  }
  if (haplotypes.empty() || window.reads.empty()) return rows;

  Arena arena = host_arena();
  Workspace memory(arena);
  const fragments::Fragments fragments(SerialLanes(), memory, window, false);
  std::vector<double> likelihoods(haplotypes.size());
  for (int fragment = 0; fragment < fragments.count(); ++fragment) {
    for (int h = 0; h < size_of(likelihoods); ++h) likelihoods[h] = fragments.likelihood(fragment, h);
    const double best = std::ranges::max(likelihoods);
    const auto is_rival = [&](double other) { return fragments::kDecisiveRatio * other >= best; };
    const auto rivals = std::ranges::count_if(likelihoods, is_rival);
    // Of the haplotypes that fit about as well as the best, the first is shown. The reference comes before all others.
    const auto shown = std::ranges::find_if(likelihoods, is_rival) - likelihoods.begin();
    for (int read = fragments[fragment].reads.begin; read < fragments[fragment].reads.end; ++read) {
      AlignedRow& row = rows.emplace_back();
      const Extent bases = detail.input.slices[read].bases;
      row.name = reads.name(detail.sources[read].read);
      row.bases = decode_bases(bases.of(detail.input.bases));
      row.quals.assign(bases.of(detail.input.quals).begin(), bases.of(detail.input.quals).end());
      row.haplotype = rivals == 1 ? static_cast<int>(shown) : AlignedRow::kUndecided;
      row.read = window.reads[read];
      set_alignment(positions_on(haplotypes[shown], row.bases), window.origin,
                    std::max(window.origin, detail.sources[read].reach.begin), row);
    }
  }
  return rows;
}

}  // namespace plait::output
