// Opening a data file, through zlib and iconv where its name or the options call for them.
#pragma once

#include <string>

#include <hyperplane/data/detail/text/text_file.hpp>

namespace cli {

bool is_gzipped(const std::string& path);
bool is_known_encoding(const std::string& name);

/// "-" is standard input. An empty `encoding` is UTF-8.
hyperplane::TextFile open_input(const std::string& path, const std::string& encoding);

}  // namespace cli
