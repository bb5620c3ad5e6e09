// The heavy code, for a program that defines HYPERPLANE_SEPARATE_COMPILATION in all of its source files. Exactly one of
// them includes this header. The CMake target hyperplane::compiled does both.
#pragma once

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#error "define HYPERPLANE_SEPARATE_COMPILATION for every source file of the program, or leave implementation.hpp out"
#endif

#include <hyperplane/classifiers/detail/classifiers_impl.hpp>
#include <hyperplane/classifiers/detail/online_impl.hpp>
#include <hyperplane/classifiers/detail/options_impl.hpp>
#include <hyperplane/core/detail/compiled_impl.hpp>
#include <hyperplane/core/detail/parallel_impl.hpp>
#include <hyperplane/data/detail/csv_impl.hpp>
#include <hyperplane/data/detail/label_list_impl.hpp>
#include <hyperplane/data/detail/libsvm_impl.hpp>
#include <hyperplane/data/detail/npy_impl.hpp>
#include <hyperplane/data/detail/split_impl.hpp>
#include <hyperplane/data/detail/table_reader_impl.hpp>
#include <hyperplane/evaluation/detail/curves_impl.hpp>
#include <hyperplane/evaluation/detail/decisions/calibration_impl.hpp>
#include <hyperplane/evaluation/detail/decisions/threshold_impl.hpp>
#include <hyperplane/evaluation/detail/inference/inference_impl.hpp>
#include <hyperplane/evaluation/detail/metrics_impl.hpp>
#include <hyperplane/evaluation/detail/multi_label_impl.hpp>
#include <hyperplane/evaluation/detail/tuning/cross_validation_impl.hpp>
#include <hyperplane/evaluation/detail/tuning/penalty_path_impl.hpp>
#include <hyperplane/evaluation/detail/tuning/tuning_impl.hpp>
#include <hyperplane/model/detail/model_impl.hpp>
#include <hyperplane/pipeline/detail/evaluation_impl.hpp>
#include <hyperplane/pipeline/detail/matrix_input_impl.hpp>
#include <hyperplane/pipeline/detail/pipeline_impl.hpp>
#include <hyperplane/pipeline/detail/stream_impl.hpp>
#include <hyperplane/pipeline/detail/train_impl.hpp>

#if __has_include(<nlohmann/json.hpp>)
#include <hyperplane/io/detail/model_file_impl.hpp>
#endif
