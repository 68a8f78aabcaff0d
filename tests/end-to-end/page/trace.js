// Prints a Chrome trace whose every figure is known: 100 frames of 1 ms, of which the 61st has 5 ms.
"use strict";

const events = [{ph: "M", name: "thread_name", args: {name: "<!-- main"}},
                {ph: "M", name: "process_name", args: {name: "</title><b>@PAYLOAD@"}}];
let ts = 0;
for (let frame = 1; frame <= 100; frame++) {
    const dur = frame === 61 ? 5000 : 1000;
    events.push({ph: "X", name: "tick", ts, dur},
                {ph: "X", name: "Physics", ts, dur: 300},
                {ph: "C", name: "queue", ts, args: {value: frame}});
    if (frame === 61) {
        events.push({ph: "X", name: "</script><img src=x onerror=alert(1)>", ts: ts + 500, dur: 4000},
                    {ph: "i", name: "cache miss", ts: ts + 400, s: "t"});
    }
    ts += dur;
}
for (const [at, value] of [[0, 0], [30000, 1013], [30001, 0], [104000, 0]])
    events.push({ph: "C", name: "spike", ts: at, args: {value}});
for (const id of [1, 2]) {
    events.push({ph: "b", cat: "io", name: "download", id, ts: 1000 * id},
                {ph: "e", cat: "io", name: "download", id, ts: 9000 * id});
}
console.log(JSON.stringify(events.map(event => ({pid: 1, tid: 1, ...event}))));
