/** The verbs of {@code headrace view}. */
@NullMarked
package dev.headrace.cli.view;

import org.jspecify.annotations.NullMarked;
