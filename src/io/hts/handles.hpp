#pragma once
// Owners for htslib's handles. Only the .cpp files of this folder include it.

#include <htslib/bgzf.h>
#include <htslib/faidx.h>
#include <htslib/hfile.h>
#include <htslib/hts.h>
#include <htslib/kstring.h>
#include <htslib/sam.h>
#include <htslib/vcf.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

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

/// BAI and TBI indexes end at this position; past it there is CSI, with bins from this many bits.
inline constexpr int kSmallIndexLimit = 1 << 29;
inline constexpr int kCsiShift = 14;

class Text {
 public:
  Text() = default;
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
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

/// Keeps htslib quiet about a trial that may fail. No other thread may be using it.
class Silence {
 public:
  Silence() { hts_set_log_level(HTS_LOG_OFF); }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { hts_set_log_level(before_); }

 private:
  htsLogLevel before_ = hts_get_log_level();
};

/// What the last failed call left in errno.
inline std::string last_error() { return std::generic_category().message(errno == 0 ? EIO : errno); }

}  // namespace plait::hts
