/** Times each broker's assignors in a process of their own. Only that process may load the brokers' classes. */
@NullMarked
package dev.headrace.bench.assign;

import org.jspecify.annotations.NullMarked;
