// Starts the console. A browser drops its requests when the machine's networks change, as they do
// while containers start, and asks for a module that failed only after a reload.

document.head.append(
  Object.assign(document.createElement("script"), {
    type: "module",
    src: "/console/main.js",
    onerror: () => setTimeout(() => location.reload(), 1000),
  }),
);
