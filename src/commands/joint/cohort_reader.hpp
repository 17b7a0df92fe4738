#pragma once
// Streams a cohort's gVCFs side by side, in chunks of whole cells. Memory follows the samples, and not the genome.

#include "callers/cohort/cohort_sites.hpp"
#include "plait/detail/types/region_set.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/io/gvcf_input/gvcf_chunk.hpp"

namespace plait::joint {

/// Runs the indices on oneTBB's threads.
void in_parallel(int count, const std::function<void(int)>& work);

/// The samples of all files, sorted by name, so that no record depends on the order of the files.
struct CohortSamples {
  /// Throws if two have one name.
  explicit CohortSamples(std::span<const gvcf_input::GvcfFile> files);

  std::vector<std::string> names;
  std::vector<std::string> paths;          ///< by sample
  std::vector<std::vector<int>> of_files;  ///< the sample in each column of each file
};

struct ReaderInputs {
  const gvcf_input::GvcfFiles* files = nullptr;
  const CohortSamples* samples = nullptr;
  std::span<const Contig> contigs;
  fasta::Reference* reference = nullptr;  ///< may be null
  /// A diploid call is taken as haploid, or as none, where this is 1 or 0.
  const model::PloidyMap* ploidies = nullptr;
  bool has_regions = false;  ///< then a file may have records on contigs that are not among `contigs`
};

class CohortReader {
 public:
  /// Looks up where `wanted` starts in each file. Throws if a file has records on an unknown contig.
  CohortReader(const ReaderInputs& inputs, const RegionSet& wanted);

  /// Reads the next chunk, and returns its cells that `wanted` touches. Nothing at the end.
  std::optional<std::vector<cohort::Cell>> next_chunk();
  /// The share of the work that the chunks so far make up, in bases.
  [[nodiscard]] u64 bases_done() const { return bases_done_; }
  [[nodiscard]] u64 all_bases() const;

  /// These two are for a cell of the last chunk, and any threads may call them. The first leaves `blocks` empty.
  [[nodiscard]] std::vector<SampleGvcf> samples_in(const cohort::Cell& cell) const;
  /// Returns, by sample, how many of the sites no line of its file covers.
  [[nodiscard]] std::vector<int> add_blocks(const cohort::Cell& cell, std::span<const cohort::CohortSite> sites,
                                            std::span<SampleGvcf> samples) const;

 private:
  void read_file(int file, Interval chunk);
  void fit_ploidy(int sample, Variant& record) const;
  /// Sets the block at `pos`, the `site`-th, for each of a file's samples. False if no line of the file covers it.
  [[nodiscard]] bool add_block(int file, int contig, int pos, std::size_t site, std::span<SampleGvcf> samples) const;
  void check_ref(int file, const vcf::RecordView& record) const;

  ReaderInputs inputs_;
  const RegionSet* wanted_;
  std::vector<Interval> runs_;                 ///< whole cells, that are read through without the index
  std::vector<std::vector<u64>> run_offsets_;  ///< [file][run], and 0 if the file has nothing there
  int run_ = -1;
  Range left_;  ///< of the run
  u64 bases_done_ = 0;
  double bytes_per_base_ = 0;  ///< the most text of all files in any chunk so far

  std::vector<gvcf_input::Bookmark> bookmarks_;
  std::vector<gvcf_input::GvcfChunk> chunks_;
  std::vector<std::vector<Variant>> records_;  ///< by sample
  std::vector<u8> bases_;
  RefView ref_;
};

}  // namespace plait::joint
