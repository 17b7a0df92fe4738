#pragma once
// The indexes that VcfWriter and BedWriter build as they write. Only their sources include this.

#include <htslib/tbx.h>

#include <vector>

#include "src/io/files/pending_file.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/vcf/bcf_encoder.hpp"

namespace plait::vcf {

template <class Number>
void append_little_endian(Number number, std::string& bytes) {
  for (std::size_t byte = 0; byte < sizeof(Number); ++byte)
    bytes += static_cast<char>(static_cast<u64>(number) >> (8 * byte));
}

class VcfIndex : boost::noncopyable {
 public:
  virtual ~VcfIndex() = default;

  /// Adds one PackedVcf::Mark, in sorted order. `end` is the offset after it. Returns false if it cannot be indexed.
  [[nodiscard]] virtual bool add(const std::string& contig, Range range, u64 end, int records) = 0;
  virtual void save(const files::PendingFile& file) = 0;
};

/// A TBI or CSI index. `start` is the virtual offset of the first record, and `bcf` is null for bgzipped text.
class TabixIndex final : public VcfIndex {
 public:
  TabixIndex(bool is_csi, u64 start, const BcfEncoder* bcf, const tbx_conf_t& columns = tbx_conf_vcf)
      : columns_(columns),
        bcf_(bcf),
        format_(is_csi ? HTS_FMT_CSI : HTS_FMT_TBI),
        index_(hts_idx_init(0, format_, start, hts::kCsiShift, /*n_lvls=*/is_csi ? 6 : 5)),
        end_(start) {
    if (!index_) throw std::bad_alloc();
  }

  bool add(const std::string& contig, Range range, u64 end, int records) override {
    if (contig != last_) {
      names_.append(last_ = contig) += '\0';
      contig_ = bcf_ == nullptr ? contig_ + 1 : bcf_->contig(contig);
    }
    end_ = end;
    // Each record is pushed, because the index also stores their number.
    while (records > 0 && hts_idx_push(index_.get(), contig_, range.begin, range.end, end, 1) == 0) --records;
    return records == 0;
  }

  void save(const files::PendingFile& file) override {
    std::string meta;
    for (const int value : {columns_.preset, columns_.sc, columns_.bc, columns_.ec, columns_.meta_char,
                            columns_.line_skip, size_of(names_)})
      append_little_endian(value, meta);
    meta += names_;
    if (hts_idx_finish(index_.get(), end_) != 0 ||
        (bcf_ == nullptr && hts_idx_set_meta(index_.get(), meta.size(), reinterpret_cast<u8*>(meta.data()), 1) != 0) ||
        hts_idx_save_as(index_.get(), "", file.working_path().c_str(), format_) != 0) {
      file.fail();
    }
    file.sync();
  }

 private:
  tbx_conf_t columns_;
  const BcfEncoder* bcf_;
  int format_;
  hts::Index index_;
  u64 end_;
  std::string names_;
  std::string last_;
  int contig_ = -1;  ///< BCF numbers contigs in header order, and tabix in order of appearance
};

/// The linear Tribble index (.idx) that GATK keeps beside a plain VCF.
class TribbleIndex final : public VcfIndex {
 public:
  TribbleIndex(std::string indexed_path, u64 start) : path_(std::move(indexed_path)), end_(start) {}

  bool add(const std::string& contig, Range range, u64 end, int records) override {
    if (contigs_.empty() || contigs_.back().name != contig) contigs_.emplace_back().name = contig;
    Bins& bins = contigs_.back();
    bins.starts.resize((range.begin / kBinWidth) + 1, end_);
    bins.longest = max_of(bins.longest, range.length());
    bins.records += records;
    end_ = bins.end = end;
    return true;
  }

  void save(const files::PendingFile& file) override {
    constexpr int kLinear = 1;
    constexpr int kVersion = 3;
    std::string bytes = "TIDX";
    for (const int value : {kLinear, kVersion}) append_little_endian(value, bytes);
    bytes.append(path_) += '\0';
    // The file's size; then no time, no checksum, no flags and no properties.
    for (const u64 value : {end_, u64{0}}) append_little_endian(value, bytes);
    bytes += '\0';
    for (const int value : {0, 0, size_of(contigs_)}) append_little_endian(value, bytes);
    for (const Bins& bins : contigs_) {
      bytes.append(bins.name) += '\0';
      for (const int value : {kBinWidth, size_of(bins.starts), bins.longest, 0, bins.records})
        append_little_endian(value, bytes);
      for (const u64 start : bins.starts) append_little_endian(start, bytes);
      append_little_endian(bins.end, bytes);
    }
    file.write(bytes);
  }

 private:
  static constexpr int kBinWidth = 8000;  ///< in bases

  struct Bins {
    std::string name;
    std::vector<u64> starts;
    u64 end = 0;
    int longest = 0;
    int records = 0;
  };

  std::string path_;
  u64 end_;
  std::vector<Bins> contigs_;
};

}  // namespace plait::vcf
