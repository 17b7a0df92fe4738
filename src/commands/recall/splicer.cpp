#include "src/commands/recall/splicer.hpp"

#include <limits>

#include "plait/error.hpp"

namespace plait::recall {
namespace {

constexpr Place kEnd{std::numeric_limits<int>::max(), 0};

}  // namespace

Splicer::Splicer(const std::string& path, const OldFile& old, std::span<const Contig> contigs, vcf::VcfWriter& writer,
                 Changes& changes)
    : old_(&old),
      writer_(&writer),
      changes_(&changes),
      contigs_(contigs),
      reader_(path),
      record_(reader_.next()),
      blocks_(path),
      packer_(writer.encoding()) {
  for (const Interval& region : old.regions_in_file_order(contigs)) {
    const int rank = old.ranks.at(contigs[region.contig].name);
    bounds_.push_back({{rank, region.range.begin}, {rank, region.range.end}});
  }
  bounds_.emplace_back(kEnd, kEnd);
}

Place Splicer::place_of(const vcf::RecordView& record) const {
  const auto rank = old_->ranks.find(record.contig);
  if (rank == old_->ranks.end())
    throw Error(Fault::kInput, reader_.place(), "the file changed while it was read", "Run again");
  return {rank->second, record.range.begin};
}

void Splicer::add(const vcf::PackedVcf& packed, std::span<const Variant> variants) {
  auto variant = variants.begin();
  for (std::size_t index = 0; index < packed.marks.size(); ++index) {
    const vcf::PackedVcf::Mark& mark = packed.marks[index];
    const std::string& contig = packed.contigs[mark.contig];
    advance({old_->ranks.at(contig), mark.range.begin});
    for (; variant != variants.end() && variant->pos == mark.range.begin && contigs_[variant->contig].name == contig;
         ++variant)
      changes_->add_new(contig, *variant);
    packer_.set_contig(contig);
    packer_.add_encoded(packed.record(index), mark.range);
    write_if_full();
  }
}

void Splicer::finish() {
  advance(kEnd);
  changes_->finish();
  writer_->write(packer_.take());
}

void Splicer::advance(Place limit) {
  for (; record_; record_ = reader_.next()) {
    const Place place = place_of(*record_);
    if (place > limit) return;
    while (bounds_[next_region_].second <= place) ++next_region_;
    if (bounds_[next_region_].first <= place) {
      changes_->add_old(*record_);
      continue;
    }
    packer_.copy(*record_);
    write_if_full();
    if (const vcf::VcfEncoding encoding = writer_->encoding(); encoding.compressed && encoding.bcf == nullptr)
      copy_blocks(bounds_[next_region_].first);
  }
}

void Splicer::copy_blocks(Place limit) {
  const auto after = std::ranges::lower_bound(old_->seek_points, limit, {}, &OldFile::SeekPoint::place);
  if (after == old_->seek_points.begin() || std::prev(after)->offset <= reader_.text()->tell()) return;
  const u64 from = reader_.text()->tell();
  const u64 to = std::prev(after)->offset;
  const auto in_block = [](u64 offset) { return offset & (bit(files::kOffsetShift) - 1); };
  const u64 first = from >> files::kOffsetShift;
  const u64 last = to >> files::kOffsetShift;
  for (u64 block = first; block <= last; block += blocks_.bytes().size()) {
    blocks_.read(block);
    if (block == first || block == last) {
      packer_.copy_text(blocks_.text()
                            .substr(0, block == last ? in_block(to) : std::string_view::npos)
                            .substr(block == first ? in_block(from) : 0));
    } else {
      packer_.copy_text(blocks_.text(), blocks_.bytes());
    }
    write_if_full();
  }
  reader_.text()->seek(to);
}

void Splicer::write_if_full() {
  constexpr std::size_t kFlushBytes = 1 << 20;
  if (packer_.size() >= kFlushBytes) writer_->write(packer_.take());
}

}  // namespace plait::recall
