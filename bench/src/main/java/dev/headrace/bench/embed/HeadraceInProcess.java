package dev.headrace.bench.embed;

import dev.headrace.embedded.EmbeddedHeadrace;

final class HeadraceInProcess {
    private HeadraceInProcess() {}

    static InProcess start() {
        var broker = EmbeddedHeadrace.start();
        return new InProcess(broker.bootstrapServers(), broker);
    }
}
