/** {@code headrace topic}: one class for each verb. */
@NullMarked
package dev.headrace.cli.topic;

import org.jspecify.annotations.NullMarked;
