#include "src/load/read_loader.hpp"

#include <algorithm>
#include <cstring>

#include "callers/bam/bam_fields.hpp"
#include "callers/bam/packed_bases.hpp"

namespace plait::load {
namespace {

/// Of a long read it adds the part in `loaded`.
void add_read(const alignments::RecordCursor& record, Read read, Range loaded, RefView ref,
              const reads::ReadFilter& filter, reads::ReadSet& reads) {
  const std::span<const u8> seq = record.seq_and_quals();
  read.name_hash =
      bam::hash_name({reinterpret_cast<const u8*>(record.name()), std::strlen(record.name())}, read.pos, seq);
  if (!read.is_long) {
    reads.add(
        read, record.name(), ref, [&](std::span<u8> bases) { return bam::unpack_bases(seq.data(), bases); }, filter);
    return;
  }
  const auto unpack = [&](u32 offset, std::span<u8> bases) {
    if (offset % 2 == 0) return bam::unpack_bases(&seq[offset / 2], bases);
    bases[0] = bam::base_in(seq.data(), offset);
    return bam::unpack_bases(&seq[(offset / 2) + 1], bases.subspan(1)) || bases[0] == kSameAsReference;
  };
  const auto base_at = [&](int offset) { return bam::base_in(seq.data(), offset); };
  reads.add_long(read, filter.soft_clips ? reads::bridge_clips(read, base_at, ref, loaded) : reads::Bridges(),
                 record.name(), loaded, ref, unpack, filter);
}

}  // namespace

std::optional<reads::FilterResult> filter_record(const alignments::ReadFiles& files, int file,
                                                 const alignments::RecordCursor& record,
                                                 const reads::ReadFilter& filter, Read& read) {
  if (const auto& left_out = files.groups_left_out(file); !left_out.empty() && left_out.contains(record.read_group()))
    return {};
  read = record.read();
  if (filter.keep_duplicates) read.flags &= ~flag::kDuplicate;
  const bool one_library = files.file(file).libraries().size() == 1;
  if (files.has_long_reads()) {
    const auto origin = files.origin_of(file, one_library ? "" : record.read_group());
    read.is_long = origin && files.is_long(origin->library);
  }
  const reads::FilterResult result =
      reads::filter_read(read, files.contigs()[record.contig()].length, filter.min_mapping_quality);
  const bool needs_origin = result == reads::FilterResult::kKept || filter.is_listed(result);
  if (!needs_origin || (one_library && files.libraries().size() == 1 && files.size() == 1)) return result;
  const auto origin = files.origin_of(file, one_library ? "" : record.read_group());
  read.sample = origin ? origin->sample : reads::kNoSample;
  read.library = origin ? origin->library : 0;
  return origin || result != reads::FilterResult::kKept ? result : reads::FilterResult::kUnknownReadGroup;
}

ReadLoader::ReadLoader(const alignments::ReadFiles& files, const std::string& reference_path,
                       const reads::ReadFilter& filter, bool with_groups)
    : files_(&files), filter_(filter) {
  for (int file = 0; file < files.size(); ++file) {
    const bool has_groups = files.file(file).read_groups().size() > 1;
    cursors_.emplace_back(files.file(file), reference_path, files.is_mixed(file) || (with_groups && has_groups));
  }
}

void ReadLoader::seek(Interval interval) {
  waiting_.clear();
  for (int file = 0; file < size_of(cursors_); ++file) {
    cursors_[file].seek(interval);
    if (cursors_[file].advance()) waiting_.emplace_back(cursors_[file].read().pos, file);
  }
  std::ranges::make_heap(waiting_, std::greater());
}

template <class Visit>
void ReadLoader::each_waiting(int end, Visit visit) {
  for (Read read; !waiting_.empty() && waiting_.front().first < end;) {
    const int file = waiting_.front().second;
    const std::optional<reads::FilterResult> result = filter_record(*files_, file, cursors_[file], filter_, read);
    if (result && !visit(cursors_[file], read, *result)) return;
    std::ranges::pop_heap(waiting_, std::greater());
    if (cursors_[file].advance()) {
      waiting_.back().first = cursors_[file].read().pos;
      std::ranges::push_heap(waiting_, std::greater());
    } else {
      waiting_.pop_back();
    }
  }
}

template <class Visit>
void ReadLoader::each_record(Interval interval, Visit visit) {
  seek(interval);
  each_waiting(interval.range.end, visit);
}

std::optional<int> ReadLoader::first_covered(Interval interval) {
  std::optional<int> first;
  each_record(interval, [&](const auto& /*record*/, const Read& read, auto /*result*/) {
    first = std::max(interval.range.begin, read.pos);
    return false;
  });
  return first;
}

bool ReadLoader::may_have_reads(const Segment& segment) {
  for (int file = 0; file < files_->size(); ++file) {
    if (files_->file(file).is_cram()) return true;
  }
  return first_covered({segment.contig, segment.range().padded(kReadHalo)}).has_value();
}

void ReadLoader::take(const alignments::RecordCursor& record, const Read& read, reads::FilterResult result,
                      const Bounds& bounds, RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts) const {
  const Range range = bounds.counted;
  if (bam::is_counted(read.pos, read.pos >= range.begin ? read.pos + 1 : record.end(), range, bounds.counted_from))
    ++counts[static_cast<int>(result)];
  if (filter_.is_listed(result))
    reads.add_dropped(read, static_cast<int>(std::min<i64>(record.end(), range.end)),
                      result == reads::FilterResult::kDuplicate);
  if (result == reads::FilterResult::kKept) add_read(record, read, bounds.loaded, ref, filter_, reads);
}

void ReadLoader::load(const Segment& segment, int halo, RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts) {
  const Bounds bounds{segment.range().padded(halo).within(ref.range()), segment.counted_range(), segment.counted_from};
  const u32 first = reads.size();
  each_record({segment.contig, segment.range().padded(halo)},
              [&](const alignments::RecordCursor& record, const Read& read, reads::FilterResult result) {
                take(record, read, result, bounds, ref, reads, counts);
                return true;
              });
  reads.sort_from(first);
}

int ReadLoader::load_on(Range range, RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts, u32 enough,
                        std::vector<int>* groups) {
  int end = range.end;
  int last = -1;
  each_waiting(range.end, [&](const alignments::RecordCursor& record, const Read& read, reads::FilterResult result) {
    if (std::exchange(last, read.pos) != read.pos && reads.size() >= enough) {
      end = read.pos;
      return false;
    }
    take(record, read, result, {range, range, 0}, ref, reads, counts);
    if (groups != nullptr && result == reads::FilterResult::kKept)
      groups->resize(reads.size(), files_->group_of(static_cast<int>(&record - cursors_.data()), record.read_group()));
    return true;
  });
  reads.sort_from(0, groups != nullptr ? std::span(*groups) : std::span<int>());
  return end;
}

void ReadLoader::each_kept(Interval interval, const std::function<bool(const Read&)>& visit) {
  each_record(interval, [&](const auto& /*record*/, const Read& read, reads::FilterResult result) {
    return result != reads::FilterResult::kKept || visit(read);
  });
}

std::vector<reads::FilterResult> ReadLoader::load_dropped(Interval interval, RefView ref, reads::ReadSet& reads) {
  const int contig_length = files_->contigs()[interval.contig].length;
  std::vector<reads::FilterResult> results;
  each_record(interval, [&](const alignments::RecordCursor& record, const Read& read, reads::FilterResult result) {
    if (result == reads::FilterResult::kKept || result == reads::FilterResult::kUnmapped ||
        reads::filter_alignment(read, contig_length) != reads::FilterResult::kKept)
      return true;
    add_read(record, read, interval.range.within(ref.range()), ref, filter_, reads);
    results.resize(reads.size(), result);
    return true;
  });
  return results;
}

}  // namespace plait::load
