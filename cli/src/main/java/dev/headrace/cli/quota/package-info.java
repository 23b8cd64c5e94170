/** The verbs of {@code headrace quota}. */
@NullMarked
package dev.headrace.cli.quota;

import org.jspecify.annotations.NullMarked;
