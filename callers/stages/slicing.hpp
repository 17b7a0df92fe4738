#pragma once
// Trims the selected fragments to their windows, and lays the slices out as a batch.

#include <limits>

#include "callers/reads/differences.hpp"
#include "callers/stages/long_read_gaps.hpp"
#include "callers/stages/read_selection.hpp"
#include "plait/detail/types/window_batch.hpp"
#include "plait/error.hpp"

namespace plait::stages {

/// A shorter slice could lie anywhere on a haplotype.
inline constexpr int kMinSliceLength = 10;

/// The windows and the model, in the executor's memory.
struct SlicePlan {
  std::span<const Window> windows;
  std::span<const Event> seeds;
  std::span<const model::GapTables> gap_tables;  ///< by library, from `first_library`
  std::span<const int> base_costs;
  bool soft_clips = true;
  int first_library = 0;
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const model::LongReadPenalties> long_reads{};  ///< as `gap_tables`, or empty if all reads are short
};

/// Where a slice of a batch was cut from.
struct SliceSource {
  u32 read;
  u32 overlap_mate;  ///< the mate that corrects its qualities, or kNoRead
  Range offsets;
  Range reach;      ///< the contig positions of `offsets`
  int through = 0;  ///< the offsets are in the read as TileReads::through joins it for this position
};

/// A batch, and three arrays with an element for each of its slices.
struct SlicedBatch {
  WindowBatchView batch;
  std::span<SliceSource> sources;
  std::span<ReadSummary> summaries;
  std::span<int> costs;
};

/// The offsets that a fragment's reads give to its window; empty for one that gives none.
struct FragmentCut {
  Range lead;
  Range mate;
  bool is_split = false;  ///< both are offsets in the lead, which is too long for one slice
};

struct SliceSizes {
  u64 slices;
  u64 bases;

  friend PLAIT_HD SliceSizes operator+(SliceSizes a, SliceSizes b) { return {a.slices + b.slices, a.bases + b.bases}; }
};

/// Returns a read as a window uses it. An indel right after a clipped primer is visible only with the primer's bases,
/// so they are restored if the window has such a seed.
PLAIT_HD inline Read read_for(const reads::TileReads& tile, const SlicePlan& plan, const Window& window, u32 index) {
  Read read = tile[index];
  if (!plan.soft_clips || read.cigar.size() == 1 || read.kept.length() == size_of(read.bases)) return read;
  const Bases ref = tile.ref_of(window.segment).of(window.ref);
  const Range between = reads::without_primers(read, tile.ref_of(window.segment));
  const Range aligned = reads::positions_of(read, between, false).shifted(-window.ref.begin);
  for (const Event& seed : window.seeds.of(plan.seeds)) {
    if (seed.is_snp()) continue;
    const Range edges{seed.pos, rightmost_end(seed, ref) + 1};
    if (between.begin > 0 && edges.contains(aligned.begin)) read.kept.begin = reads::kept_offsets(read).begin;
    if (between.end < size_of(read.bases) && edges.contains(aligned.end)) read.kept.end = reads::kept_offsets(read).end;
  }
  return read;
}

/// The pair-HMM takes kMaxReadLength bases. Beyond that a long read loses its flanks. If the core alone is longer, it
/// gives two slices that count as mates. They meet at another place in each read, so that most reads span each event.
PLAIT_HD inline FragmentCut cut_of_long_read(const Read& read, const Window& window) {
  const Range all = reads::offsets_in(read, window.span);
  if (all.length() <= kMaxReadLength) return {all.length() < kMinSliceLength ? Range{} : all, {}};
  const Range core = reads::offsets_in(read, window.core).within(all);
  const auto around_core = [&](int length) {
    const int begin = clamp_to((core.begin + core.end - length) / 2, all.begin, all.end - length);
    return Range{begin, begin + length};
  };
  if (core.length() <= kMaxReadLength) return {around_core(kMaxReadLength), {}};
  const Range both = around_core(min_of(all.length(), 2 * kMaxReadLength));
  const int least = max_of(kMinSliceLength, both.length() - kMaxReadLength);
  const int middle = both.begin + least + static_cast<int>(read.name_hash % (both.length() - (2 * least) + 1));
  return {{both.begin, middle}, {middle, both.end}, true};
}

PLAIT_HD inline FragmentCut cut_of(const reads::TileReads& tile, const SlicePlan& plan,
                                   const SelectedFragment& fragment) {
  const auto offsets_of = [](const Read& read, Range span) {
    const Range offsets = reads::offsets_in(read, span);
    return offsets.length() < kMinSliceLength ? Range{} : offsets;
  };
  const Window& window = plan.windows[fragment.window];
  if (tile.heads[fragment.lead].is_long) {
    const auto cut_part = [&](u32 piece) { return cut_of_long_read(tile.through(piece, window.span.end), window); };
    const FragmentCut cut = cut_part(fragment.lead);
    return fragment.mate == kNoRead || cut.is_split ? cut : FragmentCut{cut.lead, cut_part(fragment.mate).lead};
  }
  const Read lead = read_for(tile, plan, window, fragment.lead);
  FragmentCut cut{offsets_of(lead, window.span), {}};
  if (fragment.mate == kNoRead) return cut;
  Range rest = tile.heads[fragment.mate].reach.within(window.span);
  if (!cut.lead.empty()) rest = reads::beyond(rest, reads::positions_of(lead, cut.lead, true));
  if (!rest.within(window.core).empty()) cut.mate = offsets_of(tile[fragment.mate], rest);
  return cut;
}

struct SlicePlace {
  SliceSizes before;
  u32 window;
  u32 fragment;
};

PLAIT_HD inline void describe_slice(const reads::TileReads& tile, const SlicePlan& plan, SliceSource source,
                                    SlicePlace place, Slice* slices, const SlicedBatch& out) {
  const Window& window = plan.windows[place.window];
  source.through = window.span.end;
  const Read read = tile.through(source.read, source.through);
  const int origin = window.ref.begin;
  slices[place.before.slices] = {
      {static_cast<u32>(place.before.bases), static_cast<u32>(source.offsets.length())},
      reads::positions_of(read, source.offsets, false).shifted(-origin),
      place.window,
      reads::shown_events(read, tile.ref_of(window.segment), window.seeds.of(plan.seeds), origin)};
  source.reach = reads::positions_of(read, source.offsets, true);
  out.sources[place.before.slices] = source;
  out.summaries[place.before.slices] = {place.fragment,
                                        read.sample,
                                        read.mapq,
                                        read.has(flag::kReverse),
                                        static_cast<u16>(read.is_long ? 0xffff : read.kept.length()),
                                        static_cast<u32>(read.name_hash >> 32)};
}

using BaseColumns = BaseColumnsOf<Span>;

/// Returns this lane's part of the slice's cost (see model::kCostScale).
template <int kWidth>
PLAIT_HD int copy_bases(const reads::TileReads& tile, const SliceSource& source, const int* base_costs,
                        u8* __restrict bases, u8* __restrict quals, Team<kWidth> team) {
  const Read read = tile[source.read];
  const Range all{0, source.offsets.length()};
  const u8* read_bases = &read.bases[source.offsets.begin];
  const u8* read_quals = &read.quals[source.offsets.begin];
  team.copy(read_bases, all.end, bases);
  team.copy(read_quals, all.end, quals);
  if (source.overlap_mate != kNoRead)
    reads::merge_mate_qualities(read, source.offsets, tile[source.overlap_mate], std::span(quals, all.end), team);
  team.each(all, [=](int i) { quals[i] = clamp_to(quals[i], model::kMinBaseQuality, model::kMaxBaseQuality); });
  int cost = 0;
  team.each(all, [&](int i) { cost += base_costs[quals[i]]; });
  return cost;
}

/// Copies the gap penalties. A base takes those of its reference position, and an inserted base those of the next
/// position. `profile` starts at `origin`, and `out` at the slice.
template <int kWidth>
PLAIT_HD void copy_gap_values(const Read& read, Range offsets, const model::GapColumns& profile, int origin,
                              model::GapColumns out, Team<kWidth> team) {
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    const Range part = piece.offsets().within(offsets);
    if (part.empty()) return;
    const int to = part.begin - offsets.begin;
    for (int column = 0; column < size_of(out); ++column) {
      const u8* from = profile[column] + (piece.pos - origin);
      u8* target = out[column] + to;
      if (piece.is_placed()) {
        team.copy(from + (part.begin - piece.offset), part.length(), target);
      } else {
        team.each({0, part.length()}, [&](int i) { target[i] = *from; });
      }
    }
  });
}

/// Fills all columns for a slice of a long read, and returns this lane's part of its cost. `classes` is the
/// `repeat_profile` from `origin` on.
template <int kWidth>
PLAIT_HD int copy_long_slice(const Read& read, Range offsets, const SlicePlan& plan, const u8* classes, int origin,
                             const BaseColumns& out, u32 first, Team<kWidth> team) {
  using Penalties = model::LongReadPenalties;
  const Penalties* penalties = &plan.long_reads[read.library - plan.first_library];
  const int* base_costs = plan.base_costs.data();
  const u8* raw = &read.quals[offsets.begin];
  const int last = size_of(read.quals) - 1 - offsets.begin;
  u8* __restrict quals = &out.quals[first];
  u8* __restrict insertions = &out.insertion_quals[first];
  u8* __restrict deletions = &out.deletion_quals[first];
  u8* __restrict extensions = &out.extension_quals[first];
  team.copy(&read.bases[offsets.begin], offsets.length(), &out.bases[first]);
  int cost = 0;
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    const int step = piece.is_placed() ? 1 : 0;
    const int shift = piece.pos - origin + (step * (offsets.begin - piece.offset));
    int sum = 0;
    team.each(piece.offsets().within(offsets).shifted(-offsets.begin), [=, &sum](int i) {
      const auto usable = [](u8 phred) { return clamp_to(phred, model::kMinBaseQuality, model::kMaxBaseQuality); };
      const int repeat = classes[shift + (step * i)];
      const int quality = Penalties::capped(raw[i]);
      const u8 substitution = usable(penalties->substitution[quality]);
      const u8 insertion = penalties->insertion[repeat][quality];
      const u8 deletion = penalties->deletion[repeat][min_of<int>(quality, raw[min_of(i + 1, last)])];
      extensions[i] = penalties->extension[repeat];
      quals[i] = substitution;
      insertions[i] = insertion;
      deletions[i] = deletion;
      sum += base_costs[substitution] + base_costs[usable(insertion)] + base_costs[usable(deletion)];
    });
    cost += sum;
  });
  return cost;
}

/// The insertion, deletion and extension penalties along each window's reference, for each library. One of long reads
/// has a `repeat_profile` in their place.
struct GapProfiles {
  u8* values;
  std::size_t libraries;

  [[nodiscard]] PLAIT_HD model::GapColumns of(Extent ref, u32 library) const {
    u8* first = values + (3 * ((ref.first * libraries) + (std::size_t{library} * ref.count)));
    return {first, first + ref.count, first + (std::size_t{2} * ref.count)};
  }
};

template <StepExecutor Executor>
void fill_columns(Executor& executor, const reads::TileReads& tile, const SlicePlan& plan, BaseColumns columns,
                  const SlicedBatch& out) {
  using StepTeam = Executor::Team;
  using Lanes = Executor::Lanes;
  const std::size_t libraries = plan.gap_tables.size();
  const GapProfiles profiles{executor.template scratch<u8>(3 * libraries * out.batch.ref.size()).data(), libraries};
  executor.template each_group<u8>(
      plan.windows.size() * libraries, [=] PLAIT_STEP(u32 index, Lanes lanes, u8& /*scratch*/) {
        const Extent ref = out.batch.windows[index / libraries].ref;
        const auto start_of = [&](int lane) { return lane * static_cast<int>(ref.count) / Lanes::kWidth; };
        lanes.each(Lanes::kWidth, [&](int lane) {
          const u32 library = index % libraries;
          const Range part{start_of(lane), start_of(lane + 1)};
          const model::GapColumns profile = profiles.of(ref, library);
          if (!plan.long_reads.empty() && plan.long_reads[library].are_long) {
            repeat_profile(plan.gap_tables[library], ref.of(out.batch.ref), part, profile[0], profile[1]);
          } else {
            model::gap_profile(plan.gap_tables[library], ref.of(out.batch.ref), part, profile);
          }
        });
      });
  executor.each_team(plan.long_reads.empty() ? 0 : out.sources.size(), [=] PLAIT_STEP(u32 index, StepTeam team) {
    const SliceSource source = out.sources[index];
    const Slice& slice = out.batch.slices[index];
    const Read read = tile.through(source.read, source.through);
    if (!read.is_long) return;
    atomic_add(out.costs[index],
               copy_long_slice(read, source.offsets, plan,
                               profiles.of(out.batch.windows[slice.window].ref, read.library - plan.first_library)[0],
                               plan.windows[slice.window].ref.begin, columns, slice.bases.first, team));
  });
  executor.each_team(out.sources.size(), [=] PLAIT_STEP(u32 index, StepTeam team) {
    const SliceSource source = out.sources[index];
    if (tile.heads[source.read].is_long) return;
    const u32 window = out.batch.slices[index].window;
    const u32 first = out.batch.slices[index].bases.first;
    atomic_add(out.costs[index],
               copy_bases(tile, source, plan.base_costs.data(), &columns.bases[first], &columns.quals[first], team));
    const Read read = tile[source.read];
    copy_gap_values(read, source.offsets, profiles.of(out.batch.windows[window].ref, read.library - plan.first_library),
                    plan.windows[window].ref.begin,
                    {&columns.insertion_quals[first], &columns.deletion_quals[first], &columns.extension_quals[first]},
                    team);
  });
}

/// Gives each window its reference, and its extents. `before` is by slot.
template <StepExecutor Executor>
void describe_windows(Executor& executor, const reads::TileReads& tile, const SlicePlan& plan,
                      const Selection& selection, std::span<const SliceSizes> before, std::size_t ref_bases,
                      WindowBatchView& batch) {
  using StepTeam = Executor::Team;
  const std::span<u32> firsts = executor.template scratch<u32>(plan.windows.size());
  executor.each(firsts.size(), [=] PLAIT_STEP(u32 index) { firsts[index] = plan.windows[index].ref.length(); });
  executor.scan(firsts);
  const std::span<BatchWindow> windows = executor.template keep<BatchWindow>(firsts.size());
  const std::span<u8> ref = executor.template keep<u8>(ref_bases);
  executor.each_team(windows.size(), [=] PLAIT_STEP(u32 index, StepTeam team) {
    const Window& window = plan.windows[index];
    team.copy(tile.ref_of(window.segment).of(window.ref).data(), window.ref.length(), &ref[firsts[index]]);
    if (team.lane > 0) return;
    const auto first_slice = static_cast<u32>(before[selection.starts[index]].slices);
    windows[index] = {{firsts[index], static_cast<u32>(window.ref.length())},
                      {first_slice, static_cast<u32>(before[selection.starts[index + 1]].slices) - first_slice},
                      window.seeds,
                      window.ploidy};
  });
  batch.windows = windows;
  batch.ref = ref;
  batch.seeds = plan.seeds;
}

/// `ref_bases` is the length of all the windows' references.
template <StepExecutor Executor>
SlicedBatch slice_fragments(Executor& executor, const reads::TileReads& tile, const SlicePlan& plan,
                            const Selection& selection, std::size_t ref_bases) {
  const std::span<FragmentCut> cuts = executor.template scratch<FragmentCut>(selection.slots.size());
  const std::span<SliceSizes> before = executor.template scratch<SliceSizes>(cuts.size() + 1);
  executor.each(cuts.size(), [=] PLAIT_STEP(u32 slot) {
    const SelectedFragment& fragment = selection.slots[slot];
    const FragmentCut cut = cuts[slot] = fragment.lead == kNoRead ? FragmentCut{} : cut_of(tile, plan, fragment);
    before[slot] = {u64{!cut.lead.empty()} + u64{!cut.mate.empty()},
                    static_cast<u64>(cut.lead.length() + cut.mate.length())};
  });
  const SliceSizes total = scan_to_total(executor, before);
  // A batch is indexed with 32 bits.
  if (std::max(total.bases, total.slices * kMaxHaplotypes) > std::numeric_limits<u32>::max()) {
    throw Error(Fault::kResource, "the reads", "one tile has more than 4 Gb of them in its windows",
                "Lower --tile-size");
  }

  const auto column = [&] { return executor.template keep<u8>(total.bases); };
  const BaseColumns columns{column(), column(), column(), column(), column()};
  const std::span<Slice> slices = executor.template keep<Slice>(total.slices);
  SlicedBatch out{{},
                  executor.template keep<SliceSource>(total.slices),
                  executor.template keep<ReadSummary>(total.slices),
                  executor.zero(executor.template keep<int>(total.slices))};
  out.batch.slices = slices;
  out.batch.columns = view_of(columns);
  describe_windows(executor, tile, plan, selection, before, ref_bases, out.batch);
  executor.each(cuts.size(), [=] PLAIT_STEP(u32 slot) {
    const SelectedFragment& fragment = selection.slots[slot];
    if (fragment.lead == kNoRead) return;
    const FragmentCut cut = cuts[slot];
    SlicePlace place{before[slot], fragment.window, slot - selection.starts[fragment.window]};
    if (!cut.lead.empty()) {
      describe_slice(tile, plan, {fragment.lead, fragment.mate, cut.lead, {}}, place, slices.data(), out);
      place.before = place.before + SliceSizes{1, static_cast<u64>(cut.lead.length())};
    }
    if (!cut.mate.empty())
      describe_slice(tile, plan, {cut.is_split ? fragment.lead : fragment.mate, kNoRead, cut.mate, {}}, place,
                     slices.data(), out);
  });
  fill_columns(executor, tile, plan, columns, out);
  return out;
}

}  // namespace plait::stages
