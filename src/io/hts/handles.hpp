#pragma once
// Owners for htslib's handles. Code outside src/io does not see this header.

#include <htslib/bgzf.h>
#include <htslib/faidx.h>
#include <htslib/hfile.h>
#include <htslib/hts.h>
#include <htslib/kstring.h>
#include <htslib/sam.h>
#include <htslib/vcf.h>

#include <algorithm>
#include <boost/core/noncopyable.hpp>
#include <cerrno>
#include <memory>
#include <span>
#include <system_error>

#include "plait/detail/types/contig.hpp"
#include "plait/error.hpp"

namespace plait::hts {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    Release(handle);
  }
};

/// Closing can fail; a file that was written must be closed by hand and the result checked.
using File = std::unique_ptr<htsFile, Releaser<hts_close>>;
using Bgzf = std::unique_ptr<BGZF, Releaser<bgzf_close>>;
using Stream = std::unique_ptr<hFILE, Releaser<hclose_abruptly>>;
using Index = std::unique_ptr<hts_idx_t, Releaser<hts_idx_destroy>>;
using Iterator = std::unique_ptr<hts_itr_t, Releaser<hts_itr_destroy>>;
using SamHeader = std::unique_ptr<sam_hdr_t, Releaser<sam_hdr_destroy>>;
using SamRecord = std::unique_ptr<bam1_t, Releaser<bam_destroy1>>;
using VcfHeader = std::unique_ptr<bcf_hdr_t, Releaser<bcf_hdr_destroy>>;
using VcfRecord = std::unique_ptr<bcf1_t, Releaser<bcf_destroy>>;

/// The smallest bin of a BAI, TBI or CSI index spans 2^14 bases.
inline constexpr int kCsiShift = 14;

/// BAI and TBI indexes cannot hold positions from 2^29.
inline bool needs_csi(std::span<const Contig> contigs) {
  return std::ranges::any_of(contigs, [](const Contig& contig) { return contig.length >= 1 << 29; });
}

class Text : boost::noncopyable {
 public:
  ~Text() { ks_free(&text_); }

  kstring_t* get() { return &text_; }
  [[nodiscard]] std::string_view view() const { return {text_.s, text_.l}; }

  kstring_t* assign(std::string_view text) {
    text_.l = 0;
    if (kputsn(text.data(), text.size(), &text_) < 0) throw std::bad_alloc();
    return &text_;
  }

 private:
  kstring_t text_ = KS_INITIALIZE;
};

/// Turns off htslib's log during an attempt that may fail. No other thread may be using htslib.
class Silence : boost::noncopyable {
 public:
  Silence() { hts_set_log_level(HTS_LOG_OFF); }
  ~Silence() { hts_set_log_level(before_); }

 private:
  htsLogLevel before_ = hts_get_log_level();
};

/// The message for errno. Call it before anything that allocates, which may change errno.
inline std::string last_error() { return std::generic_category().message(errno == 0 ? EIO : errno); }

[[noreturn]] inline void fail_to_read(const std::string& path, const char* remedy) {
  const std::string cause = last_error();
  throw Error(Fault::kInput, path, cause, remedy);
}

}  // namespace plait::hts
