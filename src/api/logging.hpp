#pragma once

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <mutex>

namespace plait {

/// spdlog's default logger writes to standard output, where a VCF may go. A logger set by the host program is kept.
inline void log_to_standard_error() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (!spdlog::default_logger()->name().empty()) return;
    const auto logger =
        std::make_shared<spdlog::logger>("plait", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    logger->set_level(spdlog::default_logger()->level());
    logger->set_pattern("plait %H:%M:%S %^%l%$: %v");
    spdlog::set_default_logger(logger);
  });
}

}  // namespace plait
