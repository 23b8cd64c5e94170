/** {@code headrace group}: one class for each verb. */
@NullMarked
package dev.headrace.cli.group;

import org.jspecify.annotations.NullMarked;
