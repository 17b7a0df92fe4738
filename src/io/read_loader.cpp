#include "src/io/read_loader.hpp"

#include <cstring>
#include <utility>

#include "plait/error.hpp"
#include "src/io/alignment_handles.hpp"

namespace plait {
namespace {

/// Two of our base codes for each byte of BAM's SEQ.
constexpr std::array<std::array<u8, 2>, 256> kBasePairs = [] {
  const auto code = [](int nibble) { return nibble == 0 ? kSameAsReference : encode_base("=ACMGRSVTWYHKDBN"[nibble]); };
  std::array<std::array<u8, 2>, 256> pairs{};
  for (int byte = 0; byte < size_of(pairs); ++byte) pairs[byte] = {code(byte >> 4), code(byte & 15)};
  return pairs;
}();

void unpack_bases(const u8* packed, std::span<u8> bases) {
  for (std::size_t i = 0; i < bases.size() / 2; ++i) std::memcpy(&bases[2 * i], kBasePairs[packed[i]].data(), 2);
  if (bases.size() % 2 == 1) bases.back() = kBasePairs[packed[bases.size() / 2]][0];
}

u64 hash_bytes(const void* data, std::size_t size) {
  u64 hash = size;
  for (std::size_t at = 0; at < size; at += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, std::min(sizeof(u64), size - at));
    hash = mix(hash ^ word);
  }
  return hash;
}

/// A read without a name has no mate that could be found, and must not be taken for one.
u64 name_hash(const bam1_t* record) {
  const std::string_view name = bam_get_qname(record);
  if (name != "*") return hash_bytes(name.data(), name.size());
  return mix(record->core.pos) ^ hash_bytes(bam_get_seq(record), bam_get_aux(record) - bam_get_seq(record));
}

Read view_of(const bam1_t* record) {
  const bam1_core_t& core = record->core;
  Read read;
  read.pos = static_cast<int>(core.pos);
  read.mate_pos = core.mtid == core.tid ? static_cast<int>(core.mpos) : -1;
  read.template_length = static_cast<int>(core.isize);
  read.flags = core.flag;
  read.mapq = core.qual;
  read.cigar = {bam_get_cigar(record), core.n_cigar};
  read.quals = {bam_get_qual(record), static_cast<std::size_t>(core.l_qseq)};
  return read;
}

Verdict find_origin(const AlignmentFile& file, const bam1_t* record, Read& read) {
  if (file.libraries().size() == 1) return Verdict::kKept;
  const u8* tag = bam_aux_get(record, "RG");
  const char* group = tag == nullptr ? nullptr : bam_aux2Z(tag);
  const auto origin = group == nullptr ? std::nullopt : file.origin_of(group);
  if (!origin) return file.samples().size() == 1 ? Verdict::kKept : Verdict::kUnknownReadGroup;
  read.sample = origin->sample;
  read.library = origin->library;
  return Verdict::kKept;
}

void add_read(const bam1_t* record, Read read, RefView ref, ReadSet& reads) {
  read.name_hash = name_hash(record);
  reads.add(read, bam_get_qname(record), ref, [&](std::span<u8> bases) { unpack_bases(bam_get_seq(record), bases); });
}

}  // namespace

ReadLoader::ReadLoader(const AlignmentFile& file, const std::string& reference_path, int min_mapping_quality)
    : file_(&file),
      min_mapping_quality_(min_mapping_quality),
      own_(std::make_unique<AlignmentFile::Handles>(file.path())) {
  if (!own_->is_cram()) return;
  if (hts_set_fai_filename(own_->file.get(), reference_path.c_str()) != 0 ||
      hts_set_opt(own_->file.get(), CRAM_OPT_DECODE_MD, 0) != 0) {
    throw Error(Fault::kInput, file.path(), "it cannot be decoded with " + reference_path,
                "Give the FASTA file that it was compressed with");
  }
  own_->load_index(file.path());
}

ReadLoader::~ReadLoader() = default;

template <class Visit>
void ReadLoader::each_record(Interval interval, Visit visit) {
  const Contig& contig = file_->contigs()[interval.contig];
  const Range range = interval.range.within({0, contig.length});
  const hts_idx_t* index = (own_->index ? own_->index : file_->handles_->index).get();
  const hts::Iterator query(sam_itr_queryi(index, interval.contig, range.begin, range.end));
  const hts::SamRecord record(bam_init1());
  if (!record) throw std::bad_alloc();

  int status = -2;
  hts_pos_t previous = 0;
  while (query && (status = sam_itr_next(own_->file.get(), query.get(), record.get())) >= 0) {
    if (record->core.pos < std::exchange(previous, record->core.pos)) {
      throw Error(Fault::kInput, file_->path(), "its reads are out of order in " + region_name(contig, range),
                  "Sort it with samtools sort, and index it again");
    }
    if (!visit(record.get())) return;
  }
  if (status < -1) {
    throw Error(Fault::kInput, file_->path(), "the reads in " + region_name(contig, range) + " cannot be decoded",
                own_->is_cram()
                    ? "Check that the reference is the one it was compressed with, and that the file is whole"
                    : "The file is damaged or its index is stale: copy it again and run samtools index");
  }
}

std::optional<int> ReadLoader::first_covered(Interval interval) {
  std::optional<int> first;
  each_record(interval, [&](const bam1_t* record) {
    first = std::max(interval.range.begin, static_cast<int>(record->core.pos));
    return false;
  });
  return first;
}

bool ReadLoader::may_have_reads(const Segment& segment) {
  return own_->is_cram() || first_covered({segment.contig, segment.range().padded(kReadHalo)});
}

void ReadLoader::load(const Segment& segment, int halo, RefView ref, ReadSet& reads, ReadCounts& counts) {
  const int contig_length = file_->contigs()[segment.contig].length;
  const Range own = segment.range();
  each_record({segment.contig, own.padded(halo)}, [&](const bam1_t* record) {
    Read read = view_of(record);
    Verdict verdict = judge(read, contig_length, min_mapping_quality_);
    if (verdict == Verdict::kKept) verdict = find_origin(*file_, record, read);
    if (read.pos >= segment.counted_from && read.pos < own.end &&
        (read.pos >= own.begin || bam_endpos(record) > own.begin)) {
      ++counts[static_cast<int>(verdict)];
    }
    if (verdict == Verdict::kKept) add_read(record, read, ref, reads);
    return true;
  });
}

std::vector<Verdict> ReadLoader::load_dropped(Interval interval, RefView ref, ReadSet& reads) {
  const int contig_length = file_->contigs()[interval.contig].length;
  std::vector<Verdict> verdicts;
  each_record(interval, [&](const bam1_t* record) {
    Read read = view_of(record);
    Verdict verdict = judge(read, contig_length, min_mapping_quality_);
    if (verdict == Verdict::kKept) verdict = find_origin(*file_, record, read);
    if (verdict == Verdict::kKept || verdict == Verdict::kUnmapped ||
        judge_alignment(read, contig_length) != Verdict::kKept)
      return true;
    verdicts.push_back(verdict);
    add_read(record, read, ref, reads);
    return true;
  });
  return verdicts;
}

}  // namespace plait
