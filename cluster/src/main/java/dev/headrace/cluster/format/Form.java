package dev.headrace.cluster.format;

import dev.headrace.cluster.Command;
import java.util.function.BiConsumer;

/** How one kind of command is stored. A tag is never reused or given another meaning. */
record Form<C extends Command<?>>(int tag, Class<C> type, BiConsumer<Encoder, C> writer, Decoder.Reader<C> reader) {
    Encoder write(Encoder out, Command<?> command) {
        writer.accept(out.int32(tag), type.cast(command));
        return out;
    }
}
