// All of hyperplane that needs only Eigen.
#pragma once

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/core/error.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/core/types.hpp>
#include <hyperplane/data/csv.hpp>
#include <hyperplane/data/dataset.hpp>
#include <hyperplane/data/iris.hpp>
#include <hyperplane/data/libsvm.hpp>
#include <hyperplane/data/npy.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/data/write_file.hpp>
#include <hyperplane/evaluation/calibration.hpp>
#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/curves.hpp>
#include <hyperplane/evaluation/inference.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/evaluation/multi_label.hpp>
#include <hyperplane/evaluation/threshold.hpp>
#include <hyperplane/evaluation/tuning.hpp>
#include <hyperplane/math/argmax.hpp>
#include <hyperplane/math/sigmoid.hpp>
#include <hyperplane/math/softmax.hpp>
#include <hyperplane/model/model.hpp>
