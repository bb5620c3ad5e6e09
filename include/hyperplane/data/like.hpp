// What a second file takes over from the first.
#pragma once

#include <hyperplane/data/dataset.hpp>

namespace hyperplane {

/// A dataset's classes, columns and index base. It converts from the dataset, as in `{.like = train}`.
struct Like {
  template <class Storage, class Targets>
  Like(const BasicDataset<Storage, Targets>& data)
      : features(data.x.cols()),
        feature_names(data.feature_names),
        class_names(data.class_names),
        label_name(data.label_name),
        index_base(data.index_base) {}

  Like(Index features, Names class_names, int index_base)
      : features(features), class_names(std::move(class_names)), index_base(index_base) {}

  Index features;
  Names feature_names;
  Names class_names;
  std::string label_name;
  int index_base;
};

}  // namespace hyperplane
