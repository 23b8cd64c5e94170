/** The catalogue of settings: their names, types, defaults and limits, and where a value in force comes from. */
@NullMarked
package dev.headrace.cluster.settings;

import org.jspecify.annotations.NullMarked;
