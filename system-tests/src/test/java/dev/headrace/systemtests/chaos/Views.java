package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.View;
import dev.headrace.systemtests.load.ViewHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;

/** Views that are read at their tail during the faults, and afterwards again, which goes through the tag index. */
final class Views implements Workload {
    private final Map<String, Object> clientSettings;
    private final History history;
    private final Viewer tailing;
    private final List<ViewHistory> shown = new ArrayList<>();

    Views(Map<String, Object> clientSettings, History history) throws ExecutionException, InterruptedException {
        this.clientSettings = clientSettings;
        this.history = history;
        try (Admin admin = Admin.create(clientSettings)) {
            admin.createTopics(View.OF_EACH_KIND.stream().map(View::toCreate).toList())
                    .all()
                    .get();
        }
        tailing = new Viewer(clientSettings, "the tailing reader", history);
    }

    @Override
    public void endRound() {
        tailing.awaitRecords();
    }

    /** The views are deleted, since Metadata lists their sources' replicas again and the balance would look uneven. */
    @Override
    public void finish() throws ExecutionException, InterruptedException {
        shown.addAll(tailing.finish());
        try (var late = new Viewer(clientSettings, "the late reader", history)) {
            shown.addAll(late.finish());
        }
        try (Admin admin = Admin.create(clientSettings)) {
            admin.deleteTopics(View.OF_EACH_KIND.stream().map(View::name).toList())
                    .all()
                    .get();
        }
    }

    @Override
    public String check() {
        shown.forEach(ViewHistory::checkReadAll);
        return View.OF_EACH_KIND.size() + " views showed two readers exactly their matches, "
                + shown.stream().mapToInt(ViewHistory::count).sum() + " in all.";
    }

    @Override
    public void close() {
        tailing.close();
    }
}
