package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Rig;
import java.util.List;
import java.util.stream.Stream;

/** The loads of {@code produce-page-cache} and {@code consume}, on brokers whose clients speak TLS. */
final class Tls implements Scenario {
    @Override
    public String name() {
        return "tls";
    }

    @Override
    public Layout layout() {
        return Layout.ONE_NODE_WITH_TLS;
    }

    @Override
    public List<Row> run(Rig rig) {
        return Stream.of(
                        new ProduceToPageCache("Produce over TLS, page-cache", Target.atLeast(1.0)),
                        new Consume("Consume over TLS"))
                .flatMap(load -> load.run(rig).stream())
                .toList();
    }
}
