showVerdict();
showBudget();
showSource();
showPatch();
showScatter();
showProgress();
showGraph();
showVector();
