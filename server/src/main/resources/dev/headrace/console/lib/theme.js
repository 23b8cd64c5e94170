// Not a module, so that it runs before the first paint and the wrong theme never flashes.
document.documentElement.dataset.theme = localStorage.getItem('headrace.theme') ?? 'system';

document.addEventListener('DOMContentLoaded', () => {
  const choice = document.getElementById('theme');
  choice.value = document.documentElement.dataset.theme;
  choice.onchange = () => {
    document.documentElement.dataset.theme = choice.value;
    localStorage.setItem('headrace.theme', choice.value);
  };
});
