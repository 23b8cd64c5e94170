/** Turns frames into requests and replies into frames, with the messages that kafka-clients generates. */
@NullMarked
package dev.headrace.protocol.frames;

import org.jspecify.annotations.NullMarked;
