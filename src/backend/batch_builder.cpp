#include "src/backend/batch_builder.hpp"

#include <algorithm>

#include "src/reads/differences.hpp"
#include "src/reads/mates.hpp"

namespace plait {
namespace {

/// A shorter slice could lie anywhere on a haplotype.
constexpr int kMinSliceLength = 10;

}  // namespace

void BatchBuilder::clear() {
  batch_.clear();
  sources_.clear();
  summaries_.clear();
  floors_.clear();
}

void BatchBuilder::add_window(const Window& window, std::span<const Event> seeds, RefView ref, const ReadSet& reads,
                              std::span<const PickedFragment> fragments) {
  const Bases bases = ref.of(window.ref);
  profiled_.clear();
  const Context context{&window, seeds, ref, &reads};
  const std::size_t first_slice = batch_.slices.size();
  for (u32 fragment = 0; fragment < fragments.size(); ++fragment) {
    const auto [lead, mate] = fragments[fragment];
    const bool has_lead = add_slice(context, lead, window.span, fragment);
    if (mate == PickedFragment::kNoMate) continue;
    Range rest = reads.reaches()[mate].within(window.span);
    if (has_lead) {
      consult_mate(reads[lead], sources_.back().offsets, reads[mate],
                   batch_.slices.back().bases.of(batch_.columns.quals));
      rest = beyond(rest, sources_.back().reach);
    }
    if (!rest.within(window.core).empty()) add_slice(context, mate, rest, fragment);
  }

  for (const Slice& slice : extent_since(batch_.slices, first_slice).of(batch_.slices)) {
    floors_.push_back(model_->calibrate(slice.bases.of(batch_.columns.quals)));
  }

  const std::size_t first_base = batch_.ref.size();
  const std::size_t first_seed = batch_.seeds.size();
  std::ranges::copy(bases, grow(batch_.ref, bases.size()).begin());
  batch_.seeds.insert(batch_.seeds.end(), seeds.begin(), seeds.end());
  batch_.windows.push_back({extent_since(batch_.ref, first_base), extent_since(batch_.slices, first_slice),
                            extent_since(batch_.seeds, first_seed), window.ploidy});
}

bool BatchBuilder::add_slice(const Context& context, u32 read_index, Range span, u32 fragment) {
  const Read read = (*context.reads)[read_index];
  const Range offsets = offsets_in(read, span);
  if (offsets.length() < kMinSliceLength) return false;

  BaseColumns& columns = batch_.columns;
  const std::size_t first_base = columns.bases.size();
  std::ranges::copy(read.bases.subspan(offsets.begin, offsets.length()), grow(columns.bases, offsets.length()).begin());
  std::ranges::copy(read.quals.subspan(offsets.begin, offsets.length()), grow(columns.quals, offsets.length()).begin());
  add_gap_qualities(read, offsets, gap_profile(context, read.library), context.window->ref.begin);

  const int origin = context.window->ref.begin;
  batch_.slices.push_back({extent_since(columns.bases, first_base), positions_of(read, offsets, false).shifted(-origin),
                           static_cast<u32>(batch_.windows.size()), read.sample,
                           shown_events(read, context.ref, context.seeds, origin)});
  sources_.push_back({read_index, offsets, positions_of(read, offsets, true)});
  summaries_.push_back({fragment, read.sample, read.mapq, read.has(flag::kReverse)});
  return true;
}

std::span<const GapQuality> BatchBuilder::gap_profile(const Context& context, u16 library) {
  const Bases ref = context.ref.of(context.window->ref);
  const std::size_t index = std::ranges::find(profiled_, library) - profiled_.begin();
  if (index == profiled_.size()) {
    profiled_.push_back(library);
    gap_profiles_.resize(profiled_.size() * ref.size());
    model_->gap_profile(library, ref, std::span(gap_profiles_).last(ref.size()));
  }
  return std::span(gap_profiles_).subspan(index * ref.size(), ref.size());
}

// A base takes the values of the reference base that it lies on, and an inserted one those of the base after it.
void BatchBuilder::add_gap_qualities(const Read& read, Range offsets, std::span<const GapQuality> profile, int origin) {
  BaseColumns& columns = batch_.columns;
  const std::span<u8> insertions = grow(columns.insertion_quals, offsets.length());
  const std::span<u8> deletions = grow(columns.deletion_quals, offsets.length());
  const std::span<u8> extensions = grow(columns.extension_quals, offsets.length());
  each_block(read, [&](const Block& block) {
    const Range part = block.offsets().within(offsets);
    if (part.empty()) return;
    const int step = block.is_placed() ? 1 : 0;
    const GapQuality* gap = &profile[block.pos - origin + (step * (part.begin - block.offset))];
    for (int i = part.begin - offsets.begin; i < part.end - offsets.begin; ++i, gap += step) {
      insertions[i] = gap->insertion;
      deletions[i] = gap->deletion;
      extensions[i] = gap->extension;
    }
  });
}

}  // namespace plait
