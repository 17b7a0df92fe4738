#include "src/load/cram_loader.hpp"

#include "plait/error.hpp"
#include "src/io/files/checksum.hpp"

namespace plait::load {
namespace {

/// Enough for the header of a container of 200 slices.
constexpr u64 kContainerHeaderBytes = 1024;
/// The device gets the reference under each slice, which is long where reads are sparse.
constexpr u64 kMaxSliceReference = u64{1} << 27;

bool lies_past(cram::Cover cover, Interval interval) {
  codecs::require(cover.contig != cram::kSeveralContigs);
  return cover.contig != interval.contig || cover.begin >= interval.range.end;
}

}  // namespace

CramLoader::CramLoader(const alignments::ReadFiles& files, fasta::Reference& reference)
    : files_(&files), reference_(&reference), signs_by_ends_(files::htslib_is_at_least(1, 23)) {}

std::optional<cram::CramRequest> CramLoader::load(const bam::BamRequest& filtering) {
  builder_.clear();
  slices_.clear();
  reference_bases_ = 0;
  try {
    std::vector<Extent> groups(files_->size());
    for (int file = 0; file < files_->size(); ++file) {
      if (files_->is_mixed(file)) groups[file] = builder_.add_groups(files_->file(file).group_ids());
    }
    for (int index = 0; index < size_of(filtering.segments); ++index) {
      const bam::SegmentQuery& segment = filtering.segments[index];
      for (int file = 0; file < files_->size(); ++file) {
        builder_.start_run(index, file);
        add_run({file, {segment.contig, segment.loaded}, groups[file]});
      }
    }
  } catch (const codecs::LeftToHtslib&) {
    return {};
  }
  return builder_.finish(filtering, signs_by_ends_);
}

std::span<const u8> CramLoader::read(int file, u64 from, u64 count) {
  const alignments::AlignmentFile& source = files_->file(file);
  codecs::require(from <= source.size());
  bytes_.resize(std::min(count, source.size() - from));
  codecs::require(source.read_bytes(from, bytes_));
  return bytes_;
}

// The index tells only where to start. The containers' own headers tell where to stop.
void CramLoader::add_run(const Query& query) {
  const std::optional<u64> first = files_->file(query.file).first_container(query.interval);
  if (!first) return;
  for (u64 at = *first;;) {
    const cram::ContainerHeader container = cram::read_container_header(read(query.file, at, kContainerHeaderBytes));
    codecs::require(container.body_bytes > 0 && (at > *first || container.cover.contig == query.interval.contig));
    // As in htslib, the first container is judged by its slices alone.
    if (at > *first && lies_past(container.cover, query.interval)) return;
    at += container.header_bytes;
    if (container.cover.end > query.interval.range.begin && !add_container(query, at, container)) return;
    at += container.body_bytes;
  }
}

bool CramLoader::add_container(const Query& query, u64 body, const cram::ContainerHeader& container) {
  codecs::require(container.records > 0);
  codecs::ByteReader in(read(query.file, body, container.body_bytes));
  const cram::CompressionHeader header(cram::read_header_block(in, cram::Block::kCompressionHeader));
  for (u32 index = 0; index < container.slices; ++index) {
    const u64 offset = body + in.used();
    const cram::StoredSlice slice = cram::read_slice(in);
    if (lies_past(slice.cover, query.interval)) return false;
    if (slice.cover.end <= query.interval.range.begin) continue;
    const auto [place, is_new] = slices_.try_emplace({query.file, offset});
    if (is_new)
      place->second = builder_.add_slice(header, slice, reference_of(slice, header.slice.has_reference), query.groups);
    builder_.visit(place->second);
  }
  codecs::require(in.used() == container.body_bytes);
  return true;
}

std::string CramLoader::reference_of(const cram::StoredSlice& slice, bool is_used) {
  const Contig& contig = files_->contigs()[slice.cover.contig];
  const bool has_md5 = slice.md5 != cram::Md5{};
  codecs::require(!slice.embeds_reference && slice.cover.begin >= 0 && (is_used || !has_md5));
  if (!is_used) return {};
  const Range range{static_cast<int>(slice.cover.begin),
                    static_cast<int>(std::min<i64>(slice.cover.end, contig.length))};
  codecs::require(!range.empty());
  reference_bases_ += range.length();
  codecs::require(reference_bases_ <= kMaxSliceReference);
  try {
    std::string letters = reference_->letters(contig, range);
    codecs::require(!has_md5 || files::md5_of(letters) == slice.md5);
    return letters;
  } catch (const Error&) {
    // The fault lies outside the tile's own reference, where only htslib's answer counts.
    throw codecs::LeftToHtslib();
  }
}

}  // namespace plait::load
