/** What nodes hold and how busy they are, gathered for whoever asks over HTTP. */
@NullMarked
package dev.headrace.server.usage;

import org.jspecify.annotations.NullMarked;
