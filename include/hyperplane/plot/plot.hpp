// All figures, the report and PCA. They are left out of hyperplane.hpp so that programs without them compile sooner.
#pragma once

#include <hyperplane/plot/coefficient_plot.hpp>
#include <hyperplane/plot/confusion_plot.hpp>
#include <hyperplane/plot/line_plots.hpp>
#include <hyperplane/plot/plane.hpp>
#include <hyperplane/plot/region_plot.hpp>
#include <hyperplane/plot/report.hpp>
#include <hyperplane/plot/scatter.hpp>
