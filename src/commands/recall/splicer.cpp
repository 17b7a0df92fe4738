#include "src/commands/recall/splicer.hpp"

#include <limits>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"

namespace plait::recall {
namespace {

constexpr Place kEnd{std::numeric_limits<int>::max(), 0};

}  // namespace

Splicer::Splicer(const std::string& path, const OldFile& old, std::span<const Contig> contigs, VcfWriter& writer,
                 Changes& changes)
    : old_(&old),
      writer_(&writer),
      changes_(&changes),
      regions_(old.regions.intervals()),
      lines_(path),
      record_(lines_.next_record()),
      blocks_(path),
      packer_(writer.compresses()) {
  const auto rank_of = [&](const Interval& region) { return old.ranks.at(contigs[region.contig].name); };
  std::ranges::stable_sort(regions_, {}, rank_of);
  for (const Interval& region : regions_)
    bounds_.push_back({{rank_of(region), region.range.begin}, {rank_of(region), region.range.end}});
  bounds_.emplace_back(kEnd, kEnd);
}

Place Splicer::place_of(const VcfColumns& record) const {
  const auto rank = old_->ranks.find(record.contig);
  if (rank == old_->ranks.end())
    throw Error(Fault::kInput, lines_.place(), "the file changed while it was read", "Run again");
  return {rank->second, record.range.begin};
}

void Splicer::add(std::string_view new_lines) {
  while (!new_lines.empty()) {
    const std::string_view line = take_field(new_lines, '\n');
    const VcfColumns record =
        VcfColumns::of(line).value();  // NOLINT(bugprone-unchecked-optional-access): plait's own line
    advance(place_of(record));
    changes_->add(Changes::Side::kNew, record);
    keep(line);
  }
}

void Splicer::finish() {
  advance(kEnd);
  changes_->finish();
  writer_->write(packer_.take());
}

void Splicer::advance(Place limit) {
  for (; record_; record_ = lines_.next_record()) {
    const Place place = place_of(*record_);
    if (place > limit) return;
    while (bounds_[next_region_].second <= place) ++next_region_;
    if (bounds_[next_region_].first <= place) {
      changes_->add(Changes::Side::kOld, *record_);
      continue;
    }
    keep(lines_.line());
    if (writer_->compresses() && !old_->landmarks.empty()) copy_blocks(bounds_[next_region_].first);
  }
}

void Splicer::copy_blocks(Place limit) {
  const auto after = std::ranges::lower_bound(old_->landmarks, limit, {}, &OldFile::Landmark::place);
  const u64 from = lines_.text()->tell();
  if (after == old_->landmarks.begin() || std::prev(after)->offset <= from) return;
  const u64 to = std::prev(after)->offset;
  const auto in_block = [](u64 offset) { return offset & (bit(blocks::kOffsetShift) - 1); };
  const u64 first = from >> blocks::kOffsetShift;
  const u64 last = to >> blocks::kOffsetShift;
  for (u64 block = first; block <= last; block += blocks_.bytes().size()) {
    blocks_.read(block);
    if (block == first || block == last) {
      packer_.add_text(blocks_.text()
                           .substr(0, block == last ? in_block(to) : std::string_view::npos)
                           .substr(block == first ? in_block(from) : 0));
    } else {
      packer_.add_block(blocks_.bytes(), blocks_.text());
    }
    write_if_full();
  }
  lines_.text()->seek(to);
}

void Splicer::keep(std::string_view line) {
  packer_.add_text(line);
  packer_.add_text("\n");
  write_if_full();
}

void Splicer::write_if_full() {
  constexpr std::size_t kFull = 1 << 20;
  if (packer_.size() >= kFull) writer_->write(packer_.take());
}

}  // namespace plait::recall
