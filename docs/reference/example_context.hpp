#pragma once

// What the examples in the reference may use without declaring it. They are compiled but not linked.

#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

extern Eigen::MatrixXf x, y, x_test, y_test;
extern tt::Dataset<> data;
extern tt::Dataset<> validation;
extern tt::Model<> model;
extern tt::Trainer<> trainer;
extern tt::Store<> store;
