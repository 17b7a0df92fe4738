#include "callers/cram/request_builder.hpp"

#include <algorithm>

namespace plait::cram {
namespace {

using codecs::require;
using codecs::Step;

/// Of one slice, and of all visits. A slice whose series are constants takes no bytes, however many records it claims.
constexpr u32 kMaxSliceRecords = 1 << 20;
constexpr u32 kMaxVisitedRecords = 1 << 26;

bool has_bytes(Series series) {
  return series == kBase || series == kQuality || series == kSubstitution || series == kFeatureCode;
}

/// Null if there is none, or if it is empty.
const Block* find_block(const StoredSlice& stored, int id) {
  const auto block = std::ranges::lower_bound(stored.external, id, {}, &Block::id);
  return block != stored.external.end() && block->id == id && block->size > 0 ? &*block : nullptr;
}

std::span<const u8> bytes_of(std::string_view text) { return {reinterpret_cast<const u8*>(text.data()), text.size()}; }

}  // namespace

void RequestBuilder::clear() {
  blocks_.clear();
  slices_.clear();
  visits_.clear();
  runs_.clear();
  group_ids_.clear();
}

Extent RequestBuilder::add_groups(std::span<const std::string> ids) {
  const std::size_t first = group_ids_.size();
  for (const std::string& id : ids) group_ids_.push_back(blocks_.add_bytes(bytes_of(id)));
  // htslib takes a last group of this name for none.
  if (!ids.empty() && ids.back() == "UNKNOWN") group_ids_.back() = {};
  return extent_since(group_ids_, first);
}

/// Series that share a block have their values mixed in it, and could be read only record by record.
Extent RequestBuilder::add_block(int id, const CompressionHeader& header, const StoredSlice& stored) {
  const Block* block = find_block(stored, id);
  if (block == nullptr) return blocks_.add_block(codecs::Method::kRaw, {}, 0);
  require(std::ranges::count(header.used_blocks, id) == 1);
  return blocks_.add_block(block->method, block->data, block->size);
}

Column RequestBuilder::add_column(Series series, const CompressionHeader& header, const StoredSlice& stored) {
  const Encoding encoding = header.encodings[series];
  if (encoding.kind == Encoding::kNone) return {};
  require(encoding.kind != Encoding::kEqualSized);
  if (encoding.kind == Encoding::kConstant)
    return {Column::kConstant, static_cast<u8>(encoding.value), encoding.value, {}, 0};
  if (find_block(stored, encoding.kind == Encoding::kSized ? encoding.value : encoding.block) == nullptr) return {};
  Column column;
  column.bytes = add_block(encoding.block, header, stored);
  if (encoding.kind == Encoding::kStopped) {
    column.kind = Column::kStopped;
    column.index =
        blocks_.add_index(Step::kStops, column.bytes, series == kName ? stored.records : ~0U, encoding.value);
  } else if (encoding.kind == Encoding::kSized) {
    column.kind = Column::kSized;
    column.index = blocks_.add_index(Step::kSums, add_block(encoding.value, header, stored), ~0U);
  } else if (has_bytes(series)) {
    column.kind = Column::kBytes;
  } else {
    column.kind = Column::kNumbers;
    column.index = blocks_.add_index(Step::kNumbers, column.bytes, ~0U);
  }
  return column;
}

u32 RequestBuilder::add_slice(const CompressionHeader& header, const StoredSlice& stored, std::string_view reference,
                              Extent groups) {
  require(!stored.embeds_reference && stored.cover.begin >= 0 && stored.records > 0 &&
          stored.records <= kMaxSliceRecords && (groups.count == 0 || !header.has_overriding_tags));
  Slice slice = header.slice;
  slice.contig = stored.cover.contig;
  slice.start = static_cast<int>(stored.cover.begin);
  slice.records = {slices_.empty() ? 0 : slices_.back().records.end(), stored.records};
  slice.reference = blocks_.add_bytes(bytes_of(reference));
  slice.groups = groups;
  for (int series = 0; series < kSeries; ++series) {
    if (series != kReadGroup || groups.count > 0)
      slice.columns[series] = add_column(static_cast<Series>(series), header, stored);
  }
  slices_.push_back(slice);
  return slices_.size() - 1;
}

void RequestBuilder::start_run(int segment, int file) {
  runs_.push_back({{}, static_cast<u16>(segment), static_cast<u32>(file)});
}

void RequestBuilder::visit(u32 slice) {
  const Extent records{visits_.empty() ? 0 : visits_.back().records.end(), slices_[slice].records.count};
  require(records.end() <= kMaxVisitedRecords);
  visits_.push_back({slice, static_cast<u32>(runs_.size() - 1), records});
}

CramRequest RequestBuilder::finish(bam::BamRequest filtering, bool signs_by_ends) {
  filtering.runs = runs_;
  return {filtering, blocks_.finish(), slices_, visits_, group_ids_, signs_by_ends};
}

}  // namespace plait::cram
