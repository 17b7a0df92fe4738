#pragma once
// The records of a CRAM file as the device rebuilds them and as htslib decodes them, for the tests and the fuzzer.

#include <libdeflate.h>
#include <spdlog/fmt/fmt.h>

#include "callers/cram/cram_reader.hpp"
#include "plait/detail/exec/host_executor.hpp"
#include "src/io/alignments/record_cursor.hpp"
#include "src/load/cram_loader.hpp"

namespace plait::test {

/// Each record is a line with all that plait reads of it.
class CramPeers {
 public:
  using Records = std::vector<std::string>;

  CramPeers(const std::string& path, const std::string& reference, const std::string& index = "")
      : files_(std::span(&path, 1), std::span(&index, 1)), reference_(reference) {}

  [[nodiscard]] std::span<const Contig> contigs() const { return files_.contigs(); }

  /// Throws an Error if htslib cannot decode them.
  [[nodiscard]] Records by_htslib(Interval interval) const {
    alignments::RecordCursor cursor(files_.file(0), reference_.indexed_path(), files_.is_mixed(0));
    Records records;
    for (cursor.seek(interval); cursor.advance();) {
      records.push_back(
          line_of(cursor.read(), cursor.name(), cursor.seq_and_quals(), files_.is_mixed(0) ? cursor.read_group() : ""));
    }
    return records;
  }

  /// Nothing if they are left to htslib, or if their blocks decode to more than `most_bytes`.
  std::optional<Records> by_device(Interval interval, u32 most_bytes = ~0U) {
    if (!files_.are_local_crams()) return {};
    const std::array segments = {
        bam::SegmentQuery{interval.contig, contigs()[interval.contig].length, interval.range, interval.range, 0}};
    load::CramLoader loader(files_, reference_);
    const std::optional<cram::CramRequest> request = loader.load({{}, {}, {}, segments, {}, {}, {}});
    if (!request || request->blocks.work_bytes > most_bytes) return {};
    Arena memory = host_arena();
    HostExecutor executor(memory);
    const std::optional<bam::FoundRecords> found = cram::rebuild_records(executor, *request);
    if (!found || *found->data.faults > 0) return {};
    Records records;
    for (const bam::FoundRecord record : found->records) records.push_back(line_of(found->data.bytes + record.at));
    return records;
  }

 private:
  static std::string_view text_of(std::span<const u8> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  static std::string line_of(const Read& read, std::string_view name, std::span<const u8> seq_and_quals,
                             std::string_view group) {
    std::string line = fmt::format("{} {} {} {} {} {} {} {}", name, read.flags, read.pos, read.mapq, read.mate_pos,
                                   read.template_length, group, read.quals.size());
    for (const u32 element : read.cigar) line += fmt::format(" {}{}", length_of(element), "MIDNSHP=X"[element % 16]);
    return line.append(text_of(seq_and_quals));
  }

  static std::string line_of(const u8* start) {
    const bam::Record record(start);
    std::vector<u32> cigar(record.cigar_count());
    for (std::size_t index = 0; index < cigar.size(); ++index)
      cigar[index] = bam::word_at(start + record.cigar_at() + (4 * index));
    Read read;
    read.pos = record.pos();
    read.mate_pos = record.mate_contig() == record.contig() ? record.mate_pos() : -1;
    read.template_length = record.template_length();
    read.flags = record.flags();
    read.mapq = record.mapq();
    read.cigar = cigar;
    read.quals = {start + record.quals_at(), record.length()};
    const bam::Record::Tag group = record.find_tag('R', 'G');
    return line_of(read, text_of(record.name()), {start + record.seq_at(), start + record.tags_at()},
                   group.type == 0 ? "" : text_of(record.string_at(group.value_at)));
  }

  alignments::ReadFiles files_;
  fasta::Reference reference_;
};

/// Gives the containers and blocks of a damaged file the checksums of their bytes, as far as they can be found.
inline void mend_checksums(std::string& file) {
  constexpr u32 kFileHeaderBytes = 26;
  const std::span<u8> bytes(reinterpret_cast<u8*>(file.data()), file.size());
  codecs::ByteReader in(bytes);
  const auto mend = [&](u32 start) {
    const u32 crc = libdeflate_crc32(0, bytes.data() + start, in.used() - start);
    if (!in.bytes(sizeof(crc)).empty()) std::memcpy(&bytes[in.used() - sizeof(crc)], &crc, sizeof(crc));
  };
  for (in.bytes(kFileHeaderBytes); in.ok() && in.left() > 0;) {
    u32 start = in.used();
    const u64 body = in.word();
    for (int field = 0; field < 7; ++field) field == 4 || field == 5 ? in.skip_ltf8() : void(in.itf8());
    for (int landmarks = in.itf8(); landmarks > 0 && in.ok(); --landmarks) in.itf8();
    mend(start);
    for (const u64 end = in.used() + body; in.ok() && in.used() < end; mend(start)) {
      start = in.used();
      in.bytes(2);
      in.itf8();
      const u32 stored = in.itf8();
      in.itf8();
      in.bytes(stored);
    }
  }
}

}  // namespace plait::test
