/** {@code headrace audit}: who changed what. */
@NullMarked
package dev.headrace.cli.audit;

import org.jspecify.annotations.NullMarked;
