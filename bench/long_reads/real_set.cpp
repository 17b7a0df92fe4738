#include "bench/long_reads/real_set.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "src/io/fasta/reference.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"

namespace plait::test {
namespace {

/// An aligner may spell a true variant anywhere within about this many bases.
constexpr int kVariantMargin = 10;

SimulatedContig read_contig(const std::filesystem::path& folder) {
  fasta::Reference reference(folder / "ref.fa.gz");
  if (reference.contigs().size() != 1) throw std::runtime_error(reference.path() + " must have one contig");
  const Contig contig = reference.contigs()[0];
  return {contig.name, reference.letters(contig, {0, contig.length}), {}};
}

struct TruthRecord {
  int pos = 0;
  std::string ref;
  std::array<std::string, 2> alleles;
  std::array<int, 2> genotype{};
  bool phased = false;
  std::string columns;  ///< those before FORMAT
};

std::vector<TruthRecord> read_truth(const std::filesystem::path& folder, const SimulatedContig& contig,
                                    std::string& header) {
  std::vector<TruthRecord> records;
  text::LineReader lines(folder / "truth.vcf.gz");
  while (const auto line = lines.next()) {
    if (line->starts_with('#')) {
      header.append(*line) += '\n';
      continue;
    }
    const auto check = [&](bool fits) {
      if (!fits) throw std::runtime_error(lines.place() + " is not a diploid genotype of plain bases in ref.fa.gz");
    };
    const std::vector<std::string_view> fields = text::split_fields(*line);
    check(fields.size() == 10 && fields[0] == contig.name && fields[9].size() >= 3);
    TruthRecord& record = records.emplace_back();
    record.pos = text::number_in<int>(fields[1]).value_or(0) - 1;
    record.ref = fields[3];
    check(Range{0, size_of(contig.bases)}.contains(record.pos) &&
          contig.bases.compare(record.pos, record.ref.size(), record.ref) == 0);
    record.phased = fields[9][1] == '|';
    record.columns.assign(line->begin(), fields[8].begin());
    std::string_view genotype = text::nth_field(fields[9], ':', 0);
    for (const int copy : {0, 1}) {
      const int index = text::number_in<int>(text::take_field(genotype, record.phased ? '|' : '/')).value_or(-1);
      record.genotype[copy] = index;
      record.alleles[copy] = index == 0 ? fields[3] : text::nth_field(fields[4], ',', index - 1);
      check(!record.alleles[copy].empty() && record.alleles[copy].find_first_not_of("ACGTN") == std::string::npos);
    }
  }
  return records;
}

/// The allele of one chromosome, without the bases that it shares with REF.
PlantedVariant trimmed_allele(const TruthRecord& record, int copy) {
  std::string_view ref = record.ref;
  std::string_view alt = record.alleles[copy];
  while (ref.size() > 1 && alt.size() > 1 && ref.back() == alt.back()) {
    ref.remove_suffix(1);
    alt.remove_suffix(1);
  }
  const int shared = static_cast<int>(std::ranges::mismatch(ref, alt).in1 - ref.begin());
  return {record.pos + shared, size_of(ref) - shared, std::string(alt.substr(shared)), 1U << copy};
}

/// The record, and the rest of the repeat through which its indels could slide.
Range reach_of(const TruthRecord& record, const std::string& reference) {
  int end = record.pos + size_of(record.ref);
  for (const int copy : {0, 1}) {
    const PlantedVariant variant = trimmed_allele(record, copy);
    const std::string moved = variant.added + reference.substr(variant.pos + variant.removed, 200);
    const auto same = std::ranges::mismatch(moved, std::string_view(reference).substr(variant.pos)).in1 - moved.begin();
    if (record.genotype[copy] != 0) end = std::max(end, variant.pos + variant.removed + static_cast<int>(same));
  }
  return {record.pos, end};
}

RealRead unclipped(const bam1_t& record) {
  RealRead read;
  read.range = {static_cast<int>(record.core.pos), static_cast<int>(bam_endpos(&record))};
  read.reverse = bam_is_rev(&record);
  read.full_length = record.core.l_qseq;
  int offset = 0;
  for (const u32 element : std::span(bam_get_cigar(&record), record.core.n_cigar)) {
    const int length = static_cast<int>(bam_cigar_oplen(element));
    const int type = bam_cigar_type(bam_cigar_op(element));  // bit 0: it has read bases; bit 1: reference bases
    if (bam_cigar_op(element) == BAM_CSOFT_CLIP) offset += length;
    if (bam_cigar_op(element) == BAM_CSOFT_CLIP || type == 0) continue;
    read.cigar.emplace_back(" IDM"[type], length);
    for (int i = 0; i < length && has_bit(type, 0); ++i, ++offset) {
      read.bases += seq_nt16_str[bam_seqi(bam_get_seq(&record), offset)];
      read.qualities += static_cast<char>('!' + bam_get_qual(&record)[offset]);
    }
  }
  return read;
}

std::vector<RealRead> read_alignments(const std::string& path, const SimulatedContig& contig, Range span) {
  const hts::File file(hts_open(path.c_str(), "r"));
  const hts::SamHeader header(file ? sam_hdr_read(file.get()) : nullptr);
  if (!header) throw std::runtime_error("cannot read " + path);
  const int id = sam_hdr_name2tid(header.get(), contig.name.c_str());
  const hts::SamRecord record(bam_init1());
  std::vector<RealRead> reads;
  int status = 0;
  while ((status = sam_read1(file.get(), header.get(), record.get())) >= 0) {
    const bam1_core_t& core = record->core;
    if ((core.flag & (BAM_FUNMAP | BAM_FSECONDARY | BAM_FSUPPLEMENTARY)) != 0 || core.qual < 20) continue;
    if (core.tid != id || core.l_qseq == 0 || bam_get_qual(record)[0] == 0xff) continue;
    const i64 end = bam_endpos(record.get());
    if (core.pos < span.end && end > span.begin && end <= size_of(contig.bases)) reads.push_back(unclipped(*record));
  }
  if (status < -1) throw std::runtime_error("cannot read " + path);
  if (reads.empty()) throw std::runtime_error(path + " has no reads with qualities in the confident regions");
  return reads;
}

}  // namespace

bool RealSet::knows(Range range) const {
  return range.begin >= 0 && range.end <= size_of(known) &&
         std::all_of(known.begin() + range.begin, known.begin() + range.end, std::identity());
}

RealSet read_real_set(const std::filesystem::path& folder) {
  const SimulatedContig contig = read_contig(folder);
  const Range whole{0, size_of(contig.bases)};
  RealSet set{contig.bases, std::vector<bool>(whole.end), {whole.end, 0}, {}};
  const auto mark = [&](Range range, bool known) {
    for (int pos = range.within(whole).begin; pos < range.within(whole).end; ++pos) set.known[pos] = known;
  };
  const std::array contigs{Contig{contig.name, whole.end}};
  regions::each_bed_row(folder / "confident.bed", contigs, [&](Interval row, std::string_view, const std::string&) {
    mark(row.range, true);
    set.span = set.span.hull(row.range);
  });
  std::string header;
  for (const TruthRecord& record : read_truth(folder, contig, header))
    mark(reach_of(record, contig.bases).padded(kVariantMargin), false);
  set.reads = read_alignments(folder / "reads.bam", contig, set.span);
  return set;
}

SimulatedContig read_genome(Random& random, const std::filesystem::path& folder, std::ostream& phased) {
  SimulatedContig contig = read_contig(folder);
  std::string header;
  std::vector<TruthRecord> records = read_truth(folder, contig, header);
  phased << header;
  std::array<int, 2> free_from{};
  for (TruthRecord& record : records) {
    const auto flip = [&] {
      std::swap(record.alleles[0], record.alleles[1]);
      std::swap(record.genotype[0], record.genotype[1]);
    };
    const auto fits = [&](int copy) {
      return record.genotype[copy] == 0 || trimmed_allele(record, copy).pos >= free_from[copy];
    };
    if (!record.phased && random.chance(0.5)) flip();
    if (!record.phased && (!fits(0) || !fits(1))) flip();
    if (!fits(0) || !fits(1)) continue;
    for (const int copy : {0, 1}) {
      if (record.genotype[copy] == 0) continue;
      const PlantedVariant& variant = contig.variants.emplace_back(trimmed_allele(record, copy));
      free_from[copy] = variant.pos + variant.removed;
    }
    phased << record.columns << "GT\t" << record.genotype[0] << '|' << record.genotype[1] << '\n';
  }
  return contig;
}

}  // namespace plait::test
